import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { talaria } from "./support/cli.js";
import { scratch } from "./support/scratch.js";

const OLD_CONFIG = `# my settings
plugins:
  enabled: [toolrush, tool-slimmer]
toolrush: {enabled: true, fast_read: true, fast_search: false, warm_shell: true, parallel_reads: false}
tool_slimmer:
  enabled: true
  fail_open: true
  log_decisions: false
  include_mcp_tools: true
  include_native_tools: true
  dry_run: true
  mode: two_pass
  top_k: 5
  always_include: [terminal]
  always_exclude: [a]
  disabled_tools: [b]
  disabled_toolsets: [browser]
  never_defer: [todo]
  aliases: {pic: [image]}
  min_total_tools: 10
  min_estimated_reduction_percent: 7.5
  min_score: 0.25
  colour: red
  profiles:
    cron: {mode: eager, top_k: lots}
improvements:
  {enabled: true, inject_context: true, max_inject_chars: 900, record_feedback: false,
   prefetch_max_entries: 2, inject_reasoning: true}
`;
const configIn = (home: string) => readFileSync(join(home, "config.yaml"), "utf8");
const sources = (items: { from: string }[]) => items.map(({ from }) => from);

test("every key is carried over or reported, the old text stays, and a second run changes nothing", () => {
  const home = scratch({ "config.yaml": OLD_CONFIG });
  const { left } = talaria(home, ["import", "--json"]).json();
  expect(sources(left)).toEqual(["tool_slimmer.min_score", "tool_slimmer.colour", "tool_slimmer.profiles.cron.top_k"]);
  const config = configIn(home);
  expect(config.startsWith(OLD_CONFIG)).toBe(true);
  expect(parse(config).talaria).toMatchObject({
    search: { enabled: false },
    parallel: { enabled: false },
    slim: {
      ...{ mode: "compact", top_k: 5, dry_run: true, always_exclude: ["a", "b"], aliases: { pic: ["image"] } },
      ...{ min_reduction_percent: 7.5, never_defer: ["todo"], profiles: { cron: { enabled: false } } },
    },
    guidance: { max_chars: 900 },
    rules: { learn: false },
    memory: { max_entries: 2 },
    trace: { inject: true },
  });
  expect(talaria(home, ["import", "--json"]).json().left).toEqual(left);
  expect(configIn(home)).toBe(config);
});

test("a setting that the user already made for Talaria stays", () => {
  const home = scratch({ "config.yaml": "tool_slimmer: {top_k: 5}\ntalaria: {slim: {top_k: 3}}\n" });
  expect(talaria(home, ["import"]).stdout).toContain("talaria.slim.top_k is already set");
  expect(parse(configIn(home)).talaria.slim.top_k).toBe(3);
});

test("Improvements' memories and rules come over, but not what was deleted or is no rule", () => {
  const entry = (text: string, metadata = {}) => ({ embedding: [0], text_preview: text, metadata, timestamp: 1.7e9 });
  const feedback = (text: string) => JSON.stringify({ text, timestamp: Date.now() / 1000 });
  const home = scratch({
    "memories/MEMORY.md": "The API runs on port 8080",
    "memories/memory_vectors.db": JSON.stringify({
      "MEMORY.md:1": entry("The API runs on port 8080", { target: "MEMORY.md" }),
      "MEMORY.md:2": entry("The old password hint", { target: "MEMORY.md" }),
      note: entry("The dentist is Dr. Okafor", { tags: ["health"] }),
    }),
    "memories/soul_adaptive_rules.json": JSON.stringify({
      style_negative: { action: "Avoid style behavior", learned_from: ["no emoji please"] },
    }),
    "memories/soul_feedback.jsonl": `\uFEFF${feedback("Always use pnpm")}\r\n\r\n${feedback("this function is too long")}\r\n{`,
  });
  for (let run = 0; run < 2; run++) {
    const { left } = talaria(home, ["import", "--json"]).json();
    expect(sources(left)).toEqual([
      "memory_vectors.db: MEMORY.md:2",
      "soul_feedback.jsonl: entry 3",
      "soul_feedback.jsonl: entry 4",
    ]);
  }
  const memories = talaria(home, ["memory", "list", "--json"]).stdout;
  expect(memories.match(/Okafor|8080|password/g)?.sort()).toEqual(["8080", "Okafor"]);
  expect(
    talaria(home, ["rules", "list", "--json"])
      .stdout.match(/emoji|pnpm|function/g)
      ?.sort(),
  ).toEqual(["emoji", "pnpm"]);
});

test("memories that the store did not take are not reported as carried over", () => {
  const home = scratch({
    "memories/memory_vectors.db": JSON.stringify({ "note:1": { text: "The kiln is in Bergen" } }),
    "talaria/talaria.db": "Not a database, though long enough to be taken for one. ".repeat(100),
  });
  const { carried, left } = talaria(home, ["import", "--json"]).json();
  expect(carried).toEqual([]);
  expect(left).toEqual([{ from: "memory_vectors.db", reason: expect.stringContaining("talaria.db") }]);
});

test("install names what would clash", () => {
  const home = scratch({ "config.yaml": OLD_CONFIG, "improvements/integration.py": "" });
  const { clashes } = talaria(home, ["install", "--link", "--no-model", "--no-check", "--json"]).json();
  expect(clashes.map(({ plugin }: { plugin: string }) => plugin)).toEqual([
    "ToolRush",
    "Tool Slimmer",
    "Hermes Improvements",
  ]);
});
