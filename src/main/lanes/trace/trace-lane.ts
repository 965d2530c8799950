import * as v from "valibot";
import { DAY_MS, HOUR_MS } from "../../../common/time.js";
import type { LaneLatency, StoredTrace, TraceQuery, TurnReport } from "../../../common/trace.js";
import { validate, wholeNumber } from "../../../common/validate.js";
import { pruneTraces, saveTrace, scanTraces, selectTraces } from "../../store/trace-table.js";
import type { LaneContext } from "../context.js";
import { latencyOf } from "./latency.js";
import { toTrace } from "./to-trace.js";

const MAX_LISTED = 1000;

const listArgs = v.object({
  scopes: v.optional(v.array(v.string())),
  session: v.optional(v.string()),
  limit: v.optional(wholeNumber(1, MAX_LISTED)),
});
const latencyArgs = v.object({
  sinceMs: v.optional(wholeNumber(0), 0),
  bucketMs: v.optional(wholeNumber(1000), HOUR_MS),
});

export class TraceLane {
  constructor(readonly context: LaneContext) {}

  async record(report: TurnReport): Promise<void> {
    this.context.config.requireOn("trace");
    const trace = toTrace(report);
    await this.context.store.write((sql) => {
      saveTrace(sql, trace);
      pruneTraces(sql, this.#keptSince, this.context.config.settings.trace.max_turns);
    });
  }

  /** Newest first, with keys in the place of memories and rules. */
  async list(query: TraceQuery = {}): Promise<StoredTrace[]> {
    const valid = validate(listArgs, query);
    return this.context.store.read((sql) => selectTraces(sql, this.#keptSince, valid));
  }

  /** The times of tool calls for each lane and period, from `sinceMs` (since 1970) on. */
  async latency(args: v.InferInput<typeof latencyArgs> = {}): Promise<LaneLatency[]> {
    const { sinceMs, bucketMs } = validate(latencyArgs, args);
    return latencyOf(scanTraces(this.context.store, Math.max(sinceMs, this.#keptSince)), bucketMs);
  }

  get #keptSince(): number {
    return Date.now() - this.context.config.settings.trace.keep_days * DAY_MS;
  }
}
