import * as v from "valibot";
import { wholeNumber } from "../../common/validate.js";
import { section } from "./section.js";

const name = v.pipe(v.string(), v.trim(), v.nonEmpty());
// In YAML a key with nothing after it is null, and a list of one is often written bare.
const names = v.pipe(
  v.union([v.array(name), name, v.null()], "Expected a list of names"),
  v.transform((value) => [value ?? []].flat()),
);

const keys = {
  mode: v.optional(v.picklist(["stable", "per_turn", "compact", "provider"]), "stable"),
  ranking: v.optional(v.picklist(["hybrid", "keyword"]), "hybrid"),
  dry_run: v.optional(v.boolean(), false),
  log_decisions: v.optional(v.boolean(), true),
  deadline_ms: v.optional(wholeNumber(1, 60_000), 1000),
  top_k: v.optional(wholeNumber(0, 128), 8),
  min_score: v.optional(v.pipe(v.number(), v.minValue(0), v.maxValue(1)), 0.001),
  min_total_tools: v.optional(wholeNumber(0), 0),
  min_total_tokens: v.optional(wholeNumber(0), 4000),
  min_reduction_percent: v.optional(v.pipe(v.number(), v.minValue(0), v.maxValue(100)), 5),
  always_include: v.optional(names, ["terminal", "read_file", "write_file", "patch", "search_files"]),
  always_exclude: v.optional(names, []),
  disabled_toolsets: v.optional(names, []),
  never_defer: v.optional(names, []),
  include_mcp_tools: v.optional(v.boolean(), true),
  include_native_tools: v.optional(v.boolean(), true),
  aliases: v.nullish(v.record(name, names), {}),
};

// A profile's keys have no defaults: what it leaves out is inherited.
const overrides = Object.fromEntries(Object.entries(keys).map(([key, schema]) => [key, v.optional(schema.wrapped)]));
const profile = v.strictObject({ enabled: v.optional(v.boolean()), ...overrides });

/** The settings in force for one entry point. */
export type SlimSettings = { enabled: boolean } & v.InferOutput<v.ObjectSchema<typeof keys, undefined>>;
type Profile = Partial<SlimSettings>;

export const slimSettings = section({
  ...keys,
  profiles: v.nullish(v.record(name, v.nullish(profile, {}) as v.GenericSchema<Profile | null, Profile>), {}),
});

function override(base: SlimSettings, over: Profile): SlimSettings {
  const aliases = { ...base.aliases };
  for (const [word, others] of Object.entries(over.aliases ?? {}))
    aliases[word] = [base.aliases[word] ?? [], others].flat();
  return {
    ...base,
    ...over,
    always_exclude: [...base.always_exclude, ...(over.always_exclude ?? [])],
    disabled_toolsets: [...base.disabled_toolsets, ...(over.disabled_toolsets ?? [])],
    aliases,
  };
}

/** Applies the `default` profile, then the entry point's. Exclusions add up, aliases merge, and other keys replace. */
export function resolveProfile(
  { profiles, ...base }: v.InferOutput<typeof slimSettings>,
  entry = "default",
): SlimSettings {
  const named = (wanted: string): Profile[] =>
    Object.entries(profiles).flatMap(([key, value]) => (key.toLowerCase() === wanted ? [value] : []));
  return [...new Set(["default", entry.toLowerCase()])].flatMap(named).reduce(override, base);
}
