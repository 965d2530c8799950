import * as v from "valibot";
import { wholeNumber } from "../../common/validate.js";
import { section } from "./section.js";

export const traceSettings = section({
  inject: v.optional(v.boolean(), false),
  keep_days: v.optional(wholeNumber(1, 3650), 14),
  max_turns: v.optional(wholeNumber(1, 100_000), 2000),
});
