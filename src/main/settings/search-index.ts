import * as v from "valibot";
import { wholeNumber } from "../../common/validate.js";
import { section } from "./section.js";

export const indexSettings = section({
  max_memory_mb: v.optional(wholeNumber(1), 256),
  max_files: v.optional(wholeNumber(1), 250_000),
});
