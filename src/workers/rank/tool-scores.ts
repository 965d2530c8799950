import type { ToolIndex } from "./tool-index.js";
import { buildQuery, type ToolQuery, type TurnText } from "./tool-query.js";
import {
  companySignals,
  followLinks,
  hasMatch,
  keywordSignals,
  needSignals,
  perTool,
  type Signals,
  type TurnVectors,
  vectorSignals,
} from "./tool-signals.js";
import { TOOL_WEIGHTS } from "./tool-weights.js";

/** A tool that a likely one names, as in "call X first", is at least this share as likely. */
const MENTION_SHARE = 0.1;

export type Weights = Record<string, number>;

export interface ScoreInput extends TurnText {
  index: ToolIndex;
  vectors?: TurnVectors;
  /** The conversation's latest calls. */
  called: number[];
}

export interface ToolScores {
  /** The chance that the turn needs a tool. */
  need: number;
  /** If it does, the chance that it needs each. */
  chances: Float32Array;
}

/** Logistic regression. */
export function chancesOf(signals: Signals, weights: Weights, count: number): Float32Array {
  const sums = new Float32Array(count);
  let base = weights.bias ?? 0;
  for (const [name, values] of Object.entries(signals)) {
    const weight = weights[name] ?? 0;
    if (typeof values === "number") base += weight * values;
    else for (let tool = 0; tool < count; tool++) (sums[tool] as number) += weight * (values[tool] as number);
  }
  for (let tool = 0; tool < count; tool++) sums[tool] = 1 / (1 + Math.exp(-base - (sums[tool] as number)));
  return sums;
}

/** Undefined for a turn that asks for nothing, or that nothing matches. */
export function ownSignals({ index, vectors }: ScoreInput, query: ToolQuery): Signals | undefined {
  if (query.asksForNothing) return undefined;
  const signals = { ...keywordSignals(index, query), ...(vectors && vectorSignals(vectors, query.replyWeight)) };
  return hasMatch(signals) ? signals : undefined;
}

/** Scores each tool by itself, then in the company of the others. */
export function scoreTools(input: ScoreInput): ToolScores {
  const count = input.index.groups.length;
  const query = buildQuery(input.index, input);
  const own = ownSignals(input, query);
  if (!own) return { need: 0, chances: new Float32Array(count) };
  const weights = TOOL_WEIGHTS[input.vectors ? "hybrid" : "keyword"];
  const alone = chancesOf(own, weights.alone, count);
  const chances = chancesOf(companySignals(input.index, alone, input.called), weights.together, count);
  const mentioned = followLinks(input.index.mentions, chances);
  return {
    need: query.acceptsOffer ? 1 : (chancesOf(needSignals(own, alone, input, query), weights.need, 1)[0] as number),
    chances: perTool(count, (tool) =>
      Math.max(chances[tool] as number, MENTION_SHARE * (mentioned[tool] as number) ** 2),
    ),
  };
}
