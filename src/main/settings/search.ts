import * as v from "valibot";
import { wholeNumber } from "../../common/validate.js";
import { section } from "./section.js";

export const searchSettings = section({
  timeout_ms: v.optional(wholeNumber(1, 3_600_000), 60_000),
});
