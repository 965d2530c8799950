import { TalariaError } from "../../../common/errors.js";
import type { SelectArgs, Selection } from "../../../common/slim.js";
import type { Lane, LaneContext } from "../context.js";

export class SlimLane implements Lane {
  constructor(readonly context: LaneContext) {}

  async close(): Promise<void> {}

  async select(_args: SelectArgs): Promise<Selection> {
    throw new TalariaError("unavailable", "Not built yet");
  }
}
