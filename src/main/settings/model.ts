import * as v from "valibot";
import { section } from "./section.js";

export const modelSettings = section({
  /** A folder with a sentence model in ONNX form, to use in place of the downloaded one. */
  path: v.nullish(v.pipe(v.string(), v.nonEmpty()), null),
});
