import type { CallOptions } from "../../../common/call.js";
import { TalariaError } from "../../../common/errors.js";
import type { SearchArgs, SearchResult } from "../../../common/search.js";
import type { Lane, LaneContext } from "../context.js";

export class SearchLane implements Lane {
  constructor(readonly context: LaneContext) {}

  async close(): Promise<void> {}

  async search(_args: SearchArgs, _options?: CallOptions): Promise<SearchResult> {
    throw new TalariaError("unavailable", "Not built yet");
  }
}
