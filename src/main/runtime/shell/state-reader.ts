import type { Variables } from "../../../common/shell.js";
import type { State } from "./command.js";
import { PipeReader } from "./pipe-reader.js";
import { fromBytes } from "./quoting.js";
import { changesBetween, parseExports } from "./variables.js";

/** No program starts with more than a few megabytes of variables, so keeping such exports would ruin the session. */
const MAX_STATE_BYTES = 4 * 1024 * 1024;

/** Receives the cwd and exports that each command of one shell ends with. */
export class StateReader {
  readonly #pipe: PipeReader;
  #received = "";
  #last: { listing: string; exports: Variables } | undefined;

  constructor(readonly path: string) {
    const receive = (chunk: Buffer): void => {
      if (this.#received.length <= MAX_STATE_BYTES) this.#received += chunk.toString("latin1");
    };
    this.#pipe = new PipeReader(path, receive, { lasting: true });
  }

  /** The report of the command that has just ended, which began with `variables`. */
  take(variables: Variables): State | undefined {
    this.#pipe.drain();
    const [cwdLine, listing = "", end] = this.#received.split("\0");
    this.#received = "";
    if (end === undefined) return undefined;
    if (this.#last?.listing !== listing) this.#last = { listing, exports: parseExports(listing) };
    return { cwd: fromBytes(cwdLine?.slice(0, -1) ?? ""), changes: changesBetween(variables, this.#last.exports) };
  }

  close(): void {
    this.#pipe.close();
  }
}
