import * as v from "valibot";
import { wholeNumber } from "../../common/validate.js";
import { section } from "./section.js";

/** The block that a turn adds to the user's message. */
export const guidanceSettings = section({
  max_chars: v.optional(wholeNumber(400, 8000), 1200),
  deadline_ms: v.optional(wholeNumber(10, 20_000), 1000),
});
