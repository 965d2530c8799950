import { existsSync } from "node:fs";
import { join } from "node:path";
import { pluginLists } from "../setup/plugin-files.js";

export interface Clash {
  plugin: string;
  clash: string;
  mend: string;
}

const LISTED_PLUGINS = [
  {
    plugin: "ToolRush",
    name: /toolrush/i,
    clash: "it replaces the same read, search and shell functions, so calls may miss Talaria",
  },
  {
    plugin: "Tool Slimmer",
    name: /tool[-_]slimmer/i,
    clash: "it changes the tool list on every turn, which voids the prompt cache that Talaria keeps",
  },
  {
    plugin: "Hermes Improvements",
    name: /^(hermes[-_])?improvements$/i,
    clash: "it adds its own memories and rules to each turn, so they are sent twice and reach every user",
  },
] as const;

/** The replaced plugins that are still active in a Hermes home. */
export function findClashes(hermesHome: string): Clash[] {
  const { enabled, disabled } = pluginLists(hermesHome);
  const clashes = LISTED_PLUGINS.flatMap(({ plugin, name, clash }): Clash[] => {
    const listed = enabled.find((entry) => name.test(entry) && !disabled.includes(entry));
    return listed
      ? [{ plugin, clash, mend: `Run \`talaria import\`, then \`hermes plugins disable ${listed}\`.` }]
      : [];
  });
  // Improvements is no plugin in its usual form: a block in Hermes's source imports this folder.
  const folder = join(hermesHome, "improvements");
  if (existsSync(join(folder, "integration.py"))) {
    const { plugin, clash } = LISTED_PLUGINS[2];
    const mend = `Run \`talaria import\`, move ${folder} away, and remove the HERMES_IMPROVEMENTS_HOOK block from Hermes's agent/agent_init.py.`;
    clashes.push({ plugin, clash, mend });
  }
  return clashes;
}
