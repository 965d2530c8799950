import type { ToolIndex } from "./tool-index.js";
import { buildQuery, type TurnText } from "./tool-query.js";
import { companySignals, keywordSignals, type Signals, type TurnVectors, vectorSignals } from "./tool-signals.js";
import { TOOL_WEIGHTS } from "./tool-weights.js";

export type Weights = Record<string, number>;

export interface ScoreInput extends TurnText {
  index: ToolIndex;
  vectors?: TurnVectors;
  /** Tools that the conversation has called or been given by rank. */
  present: number[];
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

/** Undefined for a message that asks for nothing. */
export function ownSignals({ index, vectors, ...text }: Omit<ScoreInput, "present">): Signals | undefined {
  const query = buildQuery(index, text);
  if (query.isPleasantry) return undefined;
  return { ...keywordSignals(index, query), ...(vectors && vectorSignals(vectors, query.replyWeight)) };
}

/** For each tool, the chance that the turn needs it: first by itself, then in the company of the others. */
export function scoreTools(input: ScoreInput): Float32Array {
  const count = input.index.groups.length;
  const signals = ownSignals(input);
  if (!signals) return new Float32Array(count);
  const weights = TOOL_WEIGHTS[input.vectors ? "hybrid" : "keyword"];
  const alone = chancesOf(signals, weights.alone, count);
  return chancesOf(companySignals(input.index, alone, input.present), weights.together, count);
}
