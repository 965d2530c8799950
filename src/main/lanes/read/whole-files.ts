import { isAbsolute } from "node:path";
import * as v from "valibot";
import type { Inspection } from "../../../common/files/inspect-file.js";
import { validate, wholeNumber } from "../../../common/validate.js";
import type { Pool } from "../../runtime/pool.js";
import type { LaneContext } from "../context.js";
import type { QuickReads } from "./quick-reads.js";

const MAX_INSPECTED_BYTES = 256 * 1024 * 1024;

const path = v.pipe(v.string(), v.check(isAbsolute, "is not absolute"));
const inspectSchema = v.object({ path, maxBytes: v.nullish(wholeNumber(1, MAX_INSPECTED_BYTES), MAX_INSPECTED_BYTES) });
const folderSchema = v.object({ path });
const replaceSchema = v.object({ path, newFileMode: wholeNumber(0, 0o777) });

/** The file work behind Hermes's write_file and patch. */
export class WholeFiles {
  constructor(
    private readonly context: LaneContext,
    private readonly quick: QuickReads,
  ) {}

  async inspect(args: unknown): Promise<Inspection> {
    const pool = this.#pool();
    const request = validate(inspectSchema, args);
    return this.quick.inspect(request) ?? pool.run("files", "inspectFile", request);
  }

  makeFolder(args: unknown): Promise<void> {
    return this.#pool().run("files", "makeFolder", validate(folderSchema, args).path);
  }

  /** Gives the size of the file afterwards. */
  replace(args: unknown, content: Uint8Array): Promise<number> {
    // `content` may be a view of a larger buffer, all of which would be copied to the worker.
    const replacement = { ...validate(replaceSchema, args), bytes: new Uint8Array(content) };
    return this.#pool().run("files", "replaceContent", replacement, { transfer: [replacement.bytes.buffer] });
  }

  #pool(): Pool {
    // This work stands in for shell commands, so the shell's switch rules it.
    this.context.config.requireOn("shell");
    return this.context.pool;
  }
}
