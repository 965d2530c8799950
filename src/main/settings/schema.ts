import { closest } from "fastest-levenshtein";
import * as v from "valibot";
import { TalariaError } from "../../common/errors.js";
import { guidanceSettings } from "./guidance.js";
import { memorySettings } from "./memory.js";
import { modelSettings } from "./model.js";
import { parallelSettings } from "./parallel.js";
import { readSettings } from "./read.js";
import { rulesSettings } from "./rules.js";
import { searchSettings } from "./search.js";
import { indexSettings } from "./search-index.js";
import { section } from "./section.js";
import { shellSettings } from "./shell.js";
import { slimSettings } from "./slim.js";
import { taskSettings } from "./task.js";
import { traceSettings } from "./trace.js";

const lanes = {
  read: readSettings,
  search: searchSettings,
  index: indexSettings,
  shell: shellSettings,
  parallel: parallelSettings,
  slim: slimSettings,
  memory: memorySettings,
  rules: rulesSettings,
  task: taskSettings,
  trace: traceSettings,
};
const schema = section({ ...lanes, model: modelSettings, guidance: guidanceSettings, head_start: section({}) });

export type LaneName = keyof typeof lanes;
export type Settings = v.InferOutput<typeof schema>;
export type SettingsInput = { enabled?: boolean } & {
  [Name in Exclude<keyof Settings, "enabled">]?: Partial<Settings[Name]>;
};
export const LANE_NAMES = Object.keys(lanes) as LaneName[];

interface SchemaNode {
  wrapped?: SchemaNode;
  entries?: Record<string, SchemaNode>;
  value?: SchemaNode;
}

function keysAt(node: SchemaNode | undefined, path: string[]): string[] {
  if (node?.wrapped) return keysAt(node.wrapped, path);
  const [key, ...rest] = path;
  if (key === undefined) return Object.keys(node?.entries ?? {});
  return keysAt(node?.entries?.[key] ?? node?.value, rest);
}

function describe(issue: v.BaseIssue<unknown>): string {
  const path = issue.path?.map((step) => String(step.key)) ?? [];
  const name = ["talaria", ...path].join(".");
  if (issue.expected !== "never") return `${name}: ${issue.message}`;
  const nearest = closest(path.at(-1)?.toLowerCase() ?? "", keysAt(schema as SchemaNode, path.slice(0, -1)));
  return `${name} is not a setting. Did you mean "${nearest}"?`;
}

/** Validates the `talaria:` section, and fills in the defaults. */
export function parseSettings(input: unknown): Settings {
  const result = v.safeParse(schema, input);
  if (result.success) return result.output;
  throw new TalariaError("invalid_settings", result.issues.map(describe).join("\n"));
}
