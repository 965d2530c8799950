import { createHash } from "node:crypto";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "../../src/common/package.js";
import type { Tool } from "../../src/common/slim.js";
import { readCases, readTools } from "../../src/main/hosts/cli/tool-files.js";
import type { LabelledCase } from "../../src/main/lanes/slim/evaluate.js";
import { startHermes } from "../support/hermes.js";

export interface ToolSet {
  name: string;
  tools: Tool[];
  cases: LabelledCase[];
}

// A default CLI install with its keys and browser set up. Left out: Home Assistant, which is off by default, and the
// tools that only a kanban worker, the desktop app or a CDP connection gets.
const DEFAULT_TOOLS = `
import toolsets
from tools.registry import registry
live = {tool["function"]["name"]: tool["function"] for tool in model_tools.get_tool_definitions(["hermes-cli"], quiet_mode=True)}
result = [
    {"type": "function", "function": live.get(name) or registry.get_schema(name), "toolset": registry.get_toolset_for_tool(name)}
    for name in sorted(toolsets.resolve_toolset("hermes-cli"))
    if registry.get_toolset_for_tool(name) not in ("homeassistant", "kanban", "browser-cdp")
    and name not in ("read_terminal", "close_terminal")
]`;

export async function hermesSet(): Promise<ToolSet> {
  const hermes = await startHermes({ plugin: false, env: { HERMES_INTERACTIVE: "1" } });
  try {
    const tools = await hermes.inside<Tool[]>(DEFAULT_TOOLS);
    return { name: "hermes", tools, cases: readCases(join(packageRoot, "bench/data/hermes-prompts.jsonl")) };
  } finally {
    await hermes.close();
  }
}

/** Short small talk and general knowledge, to go with any catalogue. */
export function talkSet(tools: Tool[]): ToolSet {
  return { name: "talk", tools, cases: readCases(join(packageRoot, "bench/data/talk-prompts.jsonl")) };
}

/** The sets in `DATA/tools`, each a folder with catalog.json and cases.jsonl. */
export function publicSets(data: string | undefined): ToolSet[] {
  if (data === undefined) return [];
  const folder = join(data, "tools");
  return readdirSync(folder)
    .filter((name) => existsSync(join(folder, name, "catalog.json")))
    .map((name) => ({
      name,
      tools: readTools(join(folder, name, "catalog.json")),
      cases: readCases(join(folder, name, "cases.jsonl")),
    }));
}

/** Half of every set is kept out of fitting and tuning, by the hash of its id. */
export function isKeptAside({ id }: { id: string }): boolean {
  return createHash("sha256").update(id).digest().readUInt8() % 2 === 1;
}
