import type { Variables } from "../../../common/shell.js";
import type { State } from "./command.js";
import { PipeReader } from "./pipe-reader.js";
import { fromBytes } from "./quoting.js";
import { changesBetween, fitsAProgram, parseExports } from "./variables.js";

const MAX_REPORT_BYTES = 4 * 1024 * 1024;
/** Bash writes each variable apart. Waking for each costs a quick command a fifth of its time. */
const WATCH_AFTER_MS = 2;

/** Most commands export nothing, and so end with the same listing as the one before. */
let last: { listing: string; exports: Variables } = { listing: "", exports: {} };

/** Receives the cwd and exports that one command ends with. */
export class StateReader {
  readonly #pipe: PipeReader;
  readonly #timer: NodeJS.Timeout;
  #received = "";

  constructor(path: string) {
    this.#pipe = new PipeReader(path, (chunk) => {
      if (this.#received.length <= MAX_REPORT_BYTES) this.#received += chunk.toString("latin1");
    });
    this.#timer = setTimeout(() => this.#pipe.watch(), WATCH_AFTER_MS);
  }

  /** Call when the command, which began with `variables`, has ended. */
  take(variables: Variables): State | undefined {
    this.#pipe.drain();
    const [cwdLine = "", listing, end] = this.#received.split("\0");
    if (listing === undefined) return undefined;
    const cwd = fromBytes(cwdLine.slice(0, -1));
    if (end === undefined) return { cwd, changes: {} };
    if (last.listing !== listing) {
      const exports = parseExports(listing);
      if (!fitsAProgram(exports)) return { cwd, changes: {} };
      last = { listing, exports };
    }
    return { cwd, changes: changesBetween(variables, last.exports) };
  }

  close(): void {
    clearTimeout(this.#timer);
    this.#pipe.close();
  }
}
