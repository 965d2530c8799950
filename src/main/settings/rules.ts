import * as v from "valibot";
import { wholeNumber } from "../../common/validate.js";
import { section } from "./section.js";

export const rulesSettings = section({
  learn: v.optional(v.boolean(), true),
  observe_style: v.optional(v.boolean(), true),
  max_rules: v.optional(wholeNumber(1, 500), 30),
  expire_days: v.optional(wholeNumber(1, 36_500), 30),
});
