import type { Engine } from "../../src/main/engine.js";
import { Catalog } from "../../src/main/lanes/slim/catalog.js";
import type { LabelledCase } from "../../src/main/lanes/slim/evaluate.js";
import { clipPrompt, scoreInput } from "../../src/main/lanes/slim/scoring.js";
import { buildQuery, type ToolQuery } from "../../src/workers/rank/tool-query.js";
import { chancesOf, ownSignals, type ScoreInput, type Weights } from "../../src/workers/rank/tool-scores.js";
import { companySignals, needSignals } from "../../src/workers/rank/tool-signals.js";
import { type Example, fitLogistic } from "./logistic.js";
import { isKeptAside, type ToolSet } from "./sets.js";

/** A tool stays in context, so one that a later turn needs is partly right already. */
const LATER_CREDIT = 0.2;

type Ranking = "keyword" | "hybrid";

interface Turn extends Example {
  input: ScoreInput;
  query: ToolQuery;
  later: number[];
  /** No turn of its conversation needs a tool. */
  isTalk: boolean;
}

const isTalk = ({ turns }: LabelledCase): boolean => turns.every(({ needs }) => needs.length === 0);
const credit = (tools: number[], target: number) => tools.map((tool) => [tool, target] as const);

async function turnsOf(engine: Engine, set: ToolSet, ranking: Ranking): Promise<Turn[]> {
  const settings = { ...engine.lanes.slim.settingsFor(), ranking };
  const catalog = new Catalog(set.tools, engine.context);
  await catalog.vectors();
  await catalog.settled();
  const cases = set.cases.filter((each) => !isKeptAside(each));
  // Small sets count for more a turn, so that the largest does not decide.
  const weight = Math.min(2, 150 / cases.flatMap(({ turns }) => turns).length);
  const examples: Turn[] = [];
  for (const [number, each] of cases.entries()) {
    const needs = each.turns.map((turn) => turn.needs);
    for (const [at, { prompt, previous_assistant }] of each.turns.entries()) {
      // Callers may or may not know the earlier calls, so half of the conversations have them.
      const called = number % 2 === 0 ? needs.slice(0, at).flat() : [];
      const turn = { prompt: clipPrompt(prompt), previousReply: previous_assistant ?? "", called };
      const input = await scoreInput(catalog, turn, settings);
      const query = buildQuery(input.index, input);
      const signals = ownSignals(input, query);
      if (!signals) continue;
      const targets = new Map(credit(catalog.positionsOf(needs[at]), 1));
      const later = catalog.positionsOf(needs.slice(at + 1).flat());
      examples.push({ input, query, signals, count: set.tools.length, targets, later, weight, isTalk: isTalk(each) });
    }
  }
  return examples;
}

/** Talk goes with every catalogue. Otherwise one catalogue's size would stand for needing no tool. */
function withTalk(sets: ToolSet[]): ToolSet[] {
  const cases = sets.filter(({ cases }) => cases.every(isTalk)).flatMap((set) => set.cases);
  return sets.filter((set) => !set.cases.every(isTalk)).flatMap((set) => [set, { ...set, cases }]);
}

/** Fits the three regressions of one ranking to the tuning halves. */
export async function fitWeights(
  engine: Engine,
  sets: ToolSet[],
  ranking: Ranking,
): Promise<Record<"alone" | "together" | "need", Weights>> {
  const turns: Turn[] = [];
  for (const set of withTalk(sets)) turns.push(...(await turnsOf(engine, set, ranking)));
  const toolTurns = turns.filter(({ targets }) => targets.size > 0);
  const alone = fitLogistic(toolTurns);
  const chances = ({ signals, count }: Turn): Float32Array => chancesOf(signals, alone, count);
  const together = toolTurns.map((turn) => ({
    ...turn,
    signals: companySignals(turn.input.index, chances(turn), turn.input.called),
    targets: new Map([...credit(turn.later, LATER_CREDIT), ...turn.targets]),
  }));
  const need = [...toolTurns.filter(({ query }) => !query.acceptsOffer), ...turns.filter((turn) => turn.isTalk)].map(
    (turn) => ({
      signals: needSignals(turn.signals, chances(turn), turn.input, turn.query),
      count: 1,
      targets: new Map([[0, Number(!turn.isTalk)]]),
      weight: turn.weight,
    }),
  );
  return { alone, together: fitLogistic(together), need: fitLogistic(need) };
}
