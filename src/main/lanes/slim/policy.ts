import type { Turn } from "../../../common/slim.js";
import type { ToolScores } from "../../../workers/rank/tool-scores.js";
import type { SlimSettings } from "../../settings/slim.js";
import type { Catalog, CatalogTool } from "./catalog.js";

/** A turn less likely than this to need a tool gets none. */
const MIN_NEED = 0.02;
/** Slimming aims to keep the schemas in context under this share of the catalogue. */
const BUDGET_SHARE = 0.5;
/** The chance that a tool would need if it took all the room left in that budget. */
const FULL_PRICE = 0.85;
/** The chance that a tool needs for each of its tokens, however much room there is. */
const TOKEN_PRICE = 1e-5;
/** Among unsure tools the small ones go first, as if their size counted to this power. */
const SIZE_POWER = 0.6;
/** A tool this likely is added whatever it costs. */
const MAX_PRICE = 0.3;
/** A tool called in this share of past conversations is expected whatever the prompt says. */
const HABIT_SHARE = 0.3;
const USAGE_BOOST = 10;
const JUST_CALLED_CHANCE = 0.5;
const JUST_CALLED_COUNT = 3;

export type Standing = "always" | "ranked" | "excluded";

const lowered = (names: string[]): Set<string> => new Set(names.map((name) => name.toLowerCase()));

/** What the settings say of each tool. An exclusion beats an inclusion. */
export function standingsOf({ tools }: Catalog, settings: SlimSettings): Standing[] {
  const always = lowered([...settings.always_include, ...settings.never_defer]);
  const excluded = lowered(settings.always_exclude);
  const toolsets = lowered(settings.disabled_toolsets.flatMap((toolset) => [toolset, `mcp-${toolset}`]));
  return tools.map((tool) => {
    const [name, toolset] = [tool.name.toLowerCase(), tool.toolset.toLowerCase()];
    const isMcp = name.startsWith("mcp_") || toolset.startsWith("mcp-");
    const isKindOn = isMcp ? settings.include_mcp_tools : settings.include_native_tools;
    if (!isKindOn || excluded.has(name) || toolsets.has(toolset)) return "excluded";
    return always.has(name) ? "always" : "ranked";
  });
}

/** Raises the chances of tools that the prompt names, that were just called, or that this user often calls. */
export function addExpectations(chances: Float32Array, catalog: Catalog, { prompt, called, usage = {} }: Turn): void {
  const raise = (names: string[] | undefined, to: (chance: number) => number): void => {
    for (const tool of new Set(catalog.positionsOf(names))) {
      chances[tool] = Math.max(chances[tool] as number, to(chances[tool] as number));
    }
  };
  for (const [name, share] of Object.entries(usage)) {
    const odds = 1 + USAGE_BOOST * share;
    raise([name], (chance) =>
      Math.max((chance * odds) / (1 - chance + chance * odds), share < HABIT_SHARE ? 0 : share),
    );
  }
  raise(called?.slice(-JUST_CALLED_COUNT), () => JUST_CALLED_CHANCE);
  // A name that is a plain word counts only in backticks, or before the word "tool".
  const named = prompt.match(/(?<![\w-])(?:[A-Za-z][a-z\d]*[_A-Z-][\w-]*|[\w-]+(?=`| tool\b))/g) ?? [];
  raise([...named, ...named.map((name) => name.toLowerCase())], () => 1);
}

/** The positions with a chance of at least `floor`, likeliest first. */
export function likeliest(chances: Float32Array, standings: Standing[], floor: number): number[] {
  const found: number[] = [];
  for (let tool = 0; tool < chances.length; tool++) {
    if ((chances[tool] as number) > floor && standings[tool] !== "excluded") found.push(tool);
  }
  return found.sort((left, right) => (chances[right] as number) - (chances[left] as number));
}

/** Each tool's chance of being needed in this turn. A turn that is most likely mere talk gives every tool none. */
export function turnChances({ need, chances }: ToolScores): Float32Array {
  return need < MIN_NEED ? chances.fill(0) : chances.map((chance) => chance * need);
}

/**
 * Of `candidates`, those that are worth their tokens. A schema is paid for on every later request, so a tool must be
 * likelier the larger it is, and the more of the catalogue is in context already.
 */
export function worthAdding(
  candidates: number[],
  chances: Float32Array,
  catalog: Catalog,
  present: ReadonlySet<number>,
  { min_score, top_k }: SlimSettings,
): number[] {
  let room = BUDGET_SHARE - [...present].reduce((sum, tool) => sum + catalog.tokenShare(tool), 0);
  const tokensOf = (tool: number): number => (catalog.tools[tool] as CatalogTool).tokens;
  const ordered = candidates
    .map((tool) => {
      const chance = chances[tool] as number;
      return { tool, chance, worth: chance >= MAX_PRICE ? chance : chance / tokensOf(tool) ** SIZE_POWER };
    })
    .sort((left, right) => right.worth - left.worth);
  const added: number[] = [];
  for (const { tool, chance } of ordered) {
    if (added.length === top_k) break;
    const share = catalog.tokenShare(tool);
    const price = Math.max(FULL_PRICE * (share / Math.max(room, share)) ** 1.5, TOKEN_PRICE * tokensOf(tool));
    if (present.has(tool) || chance < Math.max(min_score, Math.min(MAX_PRICE, price))) continue;
    added.push(tool);
    room -= share;
  }
  return added;
}
