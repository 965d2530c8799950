import * as v from "valibot";

type Enabled = { enabled: v.OptionalSchema<v.BooleanSchema<undefined>, true> };
type Section<Entries extends v.ObjectEntries> = v.GenericSchema<
  v.InferInput<v.StrictObjectSchema<Entries & Enabled, undefined>> | null | undefined,
  v.InferOutput<v.StrictObjectSchema<Entries & Enabled, undefined>>
>;

/** A group of settings with an `enabled` key. It may be absent or empty, so every key needs a default. */
export function section<Entries extends v.ObjectEntries>(entries: Entries): Section<Entries> {
  const object = v.strictObject({ enabled: v.optional(v.boolean(), true), ...entries });
  return v.nullish(object, {} as v.InferInput<typeof object>) as Section<Entries>;
}
