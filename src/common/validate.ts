import * as v from "valibot";
import { TalariaError } from "./errors.js";

/** Checks a caller's arguments, and names the field at fault. */
export function validate<Schema extends v.GenericSchema>(schema: Schema, input: unknown): v.InferOutput<Schema> {
  const result = v.safeParse(schema, input, { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  throw new TalariaError("invalid_argument", `${v.getDotPath(issue) ?? "arguments"}: ${issue.message}`);
}

export function wholeNumber(min: number, max: number = Number.MAX_SAFE_INTEGER): v.GenericSchema<number> {
  return v.pipe(v.number(), v.integer(), v.minValue(min), v.maxValue(max));
}
