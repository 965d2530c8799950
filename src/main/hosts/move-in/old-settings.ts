import type { Change } from "../../settings/config-edit.js";

/** What becomes of one old key: changes to Talaria's settings, or the reason why there are none. */
export type Carried = { from: string; changes: Change[] } | { from: string; reason: string };

type Rule = (value: unknown) => Change[] | string;

const set = (path: string, value: unknown): Change => ({ path: path.split("."), value });
const to =
  (...paths: string[]): Rule =>
  (value) =>
    paths.map((path) => set(path, value));

const TOOLRUSH: Record<string, Rule> = {
  enabled: to("read.enabled", "search.enabled", "shell.enabled", "parallel.enabled"),
  fast_read: to("read.enabled"),
  fast_search: to("search.enabled"),
  warm_shell: to("shell.enabled"),
  parallel_reads: to("parallel.enabled"),
};

const IMPROVEMENTS: Record<string, Rule> = {
  enabled: to("memory.enabled", "rules.enabled", "task.enabled", "trace.enabled"),
  inject_context: to("guidance.enabled"),
  max_inject_chars: to("guidance.max_chars"),
  record_feedback: to("rules.learn"),
  prefetch_max_entries: to("memory.max_entries"),
  inject_reasoning: to("trace.inject"),
};

const SLIMMER_MODES: Record<string, Change[]> = {
  keyword: [set("mode", "stable")],
  hybrid: [set("mode", "stable")],
  jev: [set("mode", "stable")],
  eager: [set("enabled", false)],
  two_pass: [set("mode", "compact")],
  anthropic_tool_search: [set("mode", "provider")],
};

const SAME_IN_SLIMMER = [
  ...["enabled", "dry_run", "log_decisions", "include_mcp_tools", "include_native_tools", "top_k", "min_total_tools"],
  ...["always_include", "always_exclude", "disabled_toolsets", "never_defer", "aliases"],
];

const SLIMMER: Record<string, Rule> = {
  ...Object.fromEntries(SAME_IN_SLIMMER.map((key) => [key, to(key)])),
  disabled_tools: to("always_exclude"),
  min_estimated_reduction_percent: to("min_reduction_percent"),
  mode: (value) => SLIMMER_MODES[String(value)] ?? `"${value}" is not one of Tool Slimmer's modes`,
  fail_open: (value) => (value === false ? "Talaria always fails open" : []),
  min_score: () => "Talaria's scores are on another scale, so its own default applies",
};

function entriesOf(section: unknown): [string, unknown][] {
  return typeof section === "object" && section !== null ? Object.entries(section) : [];
}

function carry(name: string, section: unknown, rules: Record<string, Rule>, under: string[] = []): Carried[] {
  return entriesOf(section).map(([key, value]) => {
    const from = `${name}.${key}`;
    const result = Object.hasOwn(rules, key) ? rules[key]?.(value) : undefined;
    if (!Array.isArray(result)) return { from, reason: result ?? "Talaria has no such setting" };
    return { from, changes: result.map((change) => ({ ...change, path: [...under, ...change.path] })) };
  });
}

/** Translates the three plugins' sections of config.yaml, key by key. */
export function carrySettings(config: Record<string, unknown>): Carried[] {
  const { profiles, ...slimmer } = Object.fromEntries(entriesOf(config.tool_slimmer));
  return [
    ...carry("toolrush", config.toolrush, TOOLRUSH),
    ...carry("tool_slimmer", slimmer, SLIMMER, ["slim"]),
    ...entriesOf(profiles).flatMap(([entry, keys]) =>
      carry(`tool_slimmer.profiles.${entry}`, keys, SLIMMER, ["slim", "profiles", entry]),
    ),
    ...carry("improvements", config.improvements, IMPROVEMENTS),
  ];
}
