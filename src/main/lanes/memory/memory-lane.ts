import { TalariaError } from "../../../common/errors.js";
import type { RecallArgs, Recalled, RememberArgs } from "../../../common/memory.js";
import type { Lane, LaneContext } from "../context.js";

export class MemoryLane implements Lane {
  constructor(readonly context: LaneContext) {}

  async close(): Promise<void> {}

  async remember(_args: RememberArgs): Promise<{ id: string }> {
    throw new TalariaError("unavailable", "Not built yet");
  }

  async recall(_args: RecallArgs): Promise<Recalled[]> {
    throw new TalariaError("unavailable", "Not built yet");
  }
}
