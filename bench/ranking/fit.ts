import type { Engine } from "../../src/main/engine.js";
import { Catalog } from "../../src/main/lanes/slim/catalog.js";
import { clipPrompt, scoreInput } from "../../src/main/lanes/slim/scoring.js";
import type { ToolIndex } from "../../src/workers/rank/tool-index.js";
import { chancesOf, ownSignals, type ScoreInput, type Weights } from "../../src/workers/rank/tool-scores.js";
import { buildQuery, type ToolQuery } from "../../src/workers/rank/tool-query.js";
import { companySignals, needSignals } from "../../src/workers/rank/tool-signals.js";
import { type Example, fitLogistic } from "./logistic.js";
import { isKeptAside, type ToolSet } from "./sets.js";

/** Earlier turns are taken to have brought in the tools that were this likely by themselves. */
const PRESENT_CHANCE = 0.05;

interface Conversation {
  index: ToolIndex;
  turns: (Example & { input: ScoreInput; query: ToolQuery })[];
}

async function conversationsOf(engine: Engine, set: ToolSet, ranking: "keyword" | "hybrid"): Promise<Conversation[]> {
  const settings = { ...engine.lanes.slim.settingsFor(), ranking };
  const catalog = new Catalog(set.tools, engine.context);
  await catalog.vectors();
  await catalog.settled();
  const cases = set.cases.filter((each) => !isKeptAside(each));
  // Small sets count for more a turn, so that the largest does not decide.
  const weight = Math.min(2, 150 / cases.flatMap(({ turns }) => turns).length);
  const conversations: Conversation[] = [];
  for (const each of cases) {
    const turns: Conversation["turns"] = [];
    for (const { prompt, needs, previous_assistant } of each.turns) {
      const turn = { prompt: clipPrompt(prompt), previousReply: previous_assistant ?? "" };
      const input = await scoreInput(catalog, turn, [], settings);
      const query = buildQuery(input.index, input);
      if (query.isPleasantry) continue;
      const needed = new Set(catalog.positionsOf(needs));
      turns.push({ input, query, signals: ownSignals(input, query), count: set.tools.length, needed, weight });
    }
    conversations.push({ index: (await catalog.indexed()).index, turns });
  }
  return conversations;
}

/** Fits the three regressions of one ranking to the tuning halves. */
export async function fitWeights(
  engine: Engine,
  sets: ToolSet[],
  ranking: "keyword" | "hybrid",
): Promise<Record<"alone" | "together" | "need", Weights>> {
  // Prompts that need no tool go with every catalogue, or else one catalogue's size would stand for "no tool".
  const toolFree = sets.filter(({ cases }) => cases.every(({ turns }) => turns.every(({ needs }) => needs.length === 0)));
  const withTools = sets.filter((set) => !toolFree.includes(set));
  const crossed = withTools.flatMap((set) => toolFree.map(({ cases }) => ({ ...set, cases })));
  const conversations: Conversation[] = [];
  for (const set of [...withTools, ...crossed]) conversations.push(...(await conversationsOf(engine, set, ranking)));

  const needsTool = ({ needed }: Example): boolean => needed.size > 0;
  const alone = fitLogistic(conversations.flatMap(({ turns }) => turns).filter(needsTool));
  const together: Example[] = [];
  const need: Example[] = [];
  for (const { index, turns } of conversations) {
    const present = new Set<number>();
    for (const turn of turns) {
      const chances = chancesOf(turn.signals, alone, turn.count);
      if (needsTool(turn)) together.push({ ...turn, later: new Set(turns.slice(turns.indexOf(turn) + 1).flatMap(t=>[...t.needed])), signals: companySignals(index, chances, [...present]) });
      for (const [tool, chance] of chances.entries()) if (chance > PRESENT_CHANCE) present.add(tool);
      // A turn that calls nothing in the middle of a task is no example of mere talk.
      if (!needsTool(turn) && turns.some(needsTool)) continue;
      const signals = needSignals(turn.signals, chances, turn.input, turn.query);
      need.push({ signals, count: 1, needed: new Set(needsTool(turn) ? [0] : []), weight: turn.weight });
    }
  }
  return { alone, together: fitLogistic(together), need: fitLogistic(need) };
}
