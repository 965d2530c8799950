import * as v from "valibot";
import { wholeNumber } from "../../common/validate.js";
import { section } from "./section.js";

const identity = v.pipe(
  v.string(),
  v.trim(),
  v.regex(/^[\w-]+(:.+)?$/, "Expected platform:sender, as in telegram:12345"),
);

export const memorySettings = section({
  owners: v.optional(v.array(identity), []),
  max_entries: v.optional(wholeNumber(1, 20), 3),
  large_file_chars: v.optional(wholeNumber(0), 4000),
});
