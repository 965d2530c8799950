import * as v from "valibot";
import type { TaskLabel } from "../../../common/guidance.js";
import { validate } from "../../../common/validate.js";
import type { LaneContext } from "../context.js";
import { labelTask } from "./label.js";

const MAX_EXCHANGES = 6;

const labelArgs = v.object({
  prompt: v.string(),
  history: v.optional(v.array(v.object({ prompt: v.string(), reply: v.string() })), []),
});

export class TaskLane {
  constructor(readonly context: LaneContext) {}

  /** Sizes the work that a message asks for. `history` holds the exchanges before it, oldest first. */
  async label(args: v.InferInput<typeof labelArgs>): Promise<TaskLabel> {
    this.context.config.requireOn("task");
    const { prompt, history } = validate(labelArgs, args);
    return labelTask(prompt, history.slice(-MAX_EXCHANGES), this.context.embedder.current());
  }
}
