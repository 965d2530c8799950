import * as v from "valibot";
import { MAX_TIMER_MS } from "../../common/time.js";
import { wholeNumber } from "../../common/validate.js";
import { section } from "./section.js";

export const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;

export const shellSettings = section({
  timeout_ms: v.optional(wholeNumber(1, MAX_TIMER_MS), 180_000),
  max_output_bytes: v.optional(wholeNumber(1, MAX_OUTPUT_BYTES), 256 * 1024),
  idle_ms: v.optional(wholeNumber(1, MAX_TIMER_MS), 300_000),
  max_idle_shells: v.optional(wholeNumber(0, 1024), 64),
});
