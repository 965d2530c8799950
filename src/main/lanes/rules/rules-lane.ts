import type { Lane, LaneContext } from "../context.js";

export class RulesLane implements Lane {
  constructor(readonly context: LaneContext) {}

  async close(): Promise<void> {}
}
