import type { CallOptions } from "../../../common/call.js";
import type { Failure } from "../../../common/errors.js";
import { TalariaError } from "../../../common/errors.js";
import type { ReadArgs, ReadPage, ReadResult } from "../../../common/read.js";
import type { Lane, LaneContext } from "../context.js";

export function toReadResult({ bytes, ...rest }: ReadPage): ReadResult {
  return { lines: new TextDecoder().decode(bytes).split("\n"), ...rest };
}

export class ReadLane implements Lane {
  constructor(readonly context: LaneContext) {}

  async close(): Promise<void> {}

  /** Reads the pages in one pool task. A failure takes the place of its page. */
  async readPages(_requests: ReadArgs[], _options?: CallOptions): Promise<(ReadPage | { error: Failure })[]> {
    throw new TalariaError("unavailable", "Not built yet");
  }
}
