import type { Engine } from "../../src/main/engine.js";
import { Catalog } from "../../src/main/lanes/slim/catalog.js";
import { clipPrompt, scoreInput } from "../../src/main/lanes/slim/scoring.js";
import type { ToolIndex } from "../../src/workers/rank/tool-index.js";
import { chancesOf, ownSignals, type Weights } from "../../src/workers/rank/tool-scores.js";
import { companySignals } from "../../src/workers/rank/tool-signals.js";
import { type Example, fitLogistic } from "./logistic.js";
import { isKeptAside, type ToolSet } from "./sets.js";

/** Earlier turns are taken to have brought in the tools that were this likely by themselves. */
const PRESENT_CHANCE = 0.05;

interface Conversation {
  index: ToolIndex;
  turns: Example[];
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
    const turns: Example[] = [];
    for (const { prompt, needs, previous_assistant } of each.turns) {
      const turn = { prompt: clipPrompt(prompt), previousReply: previous_assistant ?? "" };
      const signals = ownSignals(await scoreInput(catalog, turn, [], settings));
      if (signals)
        turns.push({ signals, count: set.tools.length, needed: new Set(catalog.positionsOf(needs)), weight });
    }
    conversations.push({ index: (await catalog.indexed()).index, turns });
  }
  return conversations;
}

/** Fits both stages of one ranking to the tuning halves. */
export async function fitWeights(
  engine: Engine,
  sets: ToolSet[],
  ranking: "keyword" | "hybrid",
): Promise<{ alone: Weights; together: Weights }> {
  const conversations: Conversation[] = [];
  for (const set of sets) conversations.push(...(await conversationsOf(engine, set, ranking)));
  const alone = fitLogistic(conversations.flatMap(({ turns }) => turns));
  const inCompany = conversations.flatMap(({ index, turns }) => {
    const present = new Set<number>();
    return turns.map((turn) => {
      const chances = chancesOf(turn.signals, alone, turn.count);
      const signals = companySignals(index, chances, [...present]);
      for (const [tool, chance] of chances.entries()) if (chance > PRESENT_CHANCE) present.add(tool);
      return { ...turn, signals };
    });
  });
  return { alone, together: fitLogistic(inCompany) };
}
