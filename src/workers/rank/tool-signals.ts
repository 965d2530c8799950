import { isMostlyLatin } from "../../common/latin-script.js";
import type { Vector } from "../../common/rank.js";
import { inverseFrequency, scoreKeywords, sumFrequencies, type Terms } from "./bm25.js";
import type { ToolIndex } from "./tool-index.js";
import type { ToolQuery, TurnText } from "./tool-query.js";
import { scoreVectors } from "./vectors.js";

const NOISE_COSINE = 0.2;
/** What one stray word in a description's details scores. */
const NOISE_KEYWORDS = 0.6;
/** A tool that was called lately counts as a fair match, which lifts the tools that go with it. */
const CALLED_CHANCE = 0.03;

/** Evidence that tools are needed: a value for each tool, or one for the whole turn. */
export type Signals = Record<string, Float32Array | number>;

export interface ToolVectors {
  /** Two rows for each tool: its summary, then its details. */
  matrix: Uint8Array;
  /** The mean of the rows. */
  centre: Vector;
}

export interface TurnVectors extends ToolVectors {
  prompt: Vector;
  reply?: Vector;
}

export function largest(values: Float32Array): number {
  let best = 0;
  for (let at = 0; at < values.length; at++) best = Math.max(best, values[at] as number);
  return best;
}

export function perTool(count: number, value: (tool: number) => number): Float32Array {
  const values = new Float32Array(count);
  for (let tool = 0; tool < count; tool++) values[tool] = value(tool);
  return values;
}

function relative(values: Float32Array): Float32Array {
  const best = largest(values) || 1;
  return perTool(values.length, (tool) => (values[tool] as number) / best);
}

function raiseToFit(fits: Float32Array, scores: Float32Array, strength: number): void {
  // Where no tool matches well, the best of them must not pass for a good match.
  const best = Math.max(largest(scores), 2 * inverseFrequency(1, fits.length));
  for (let tool = 0; tool < fits.length; tool++) {
    const fit = (scores[tool] as number) / best;
    fits[tool] = Math.max(fits[tool] as number, strength * fit * fit);
  }
}

/** How well each tool's name and summary fit a kind of request that the turn hints at. */
function intentFits({ purposes }: ToolIndex, intents: ToolQuery["intents"]): Float32Array {
  const fits = new Float32Array(purposes.lengths.length);
  for (const { terms, strength } of intents) raiseToFit(fits, scoreKeywords([purposes], terms), strength);
  return fits;
}

/** How close each tool comes to being the best match of any one clause. */
function clauseFits({ purposes }: ToolIndex, clauses: Terms[]): Float32Array {
  const fits = new Float32Array(purposes.lengths.length);
  for (const clause of clauses) raiseToFit(fits, scoreKeywords([purposes], clause), 1);
  return fits;
}

export function keywordSignals(index: ToolIndex, query: ToolQuery): Signals {
  const count = index.groups.length;
  const rarest = inverseFrequency(1, count);
  const scores = scoreKeywords([index.text], query.terms, { k1: 1.6, b: 0.6 });
  const nameCovered = sumFrequencies(index.names, query.terms);
  const bestName = largest(nameCovered) || 1;
  let length = 0;
  for (const weight of query.terms.values()) length += weight;
  return {
    keywords: perTool(count, (tool) => Math.log1p((scores[tool] as number) / rarest)),
    keywordsOfBest: relative(scores),
    purposeOfBest: relative(scoreKeywords([index.purposes], query.terms)),
    nameCovered,
    intent: intentFits(index, query.intents),
    clause: clauseFits(index, query.clauses),
    ...index.traits,
    nameCoveredOfBest: perTool(count, (tool) => ((nameCovered[tool] as number) / bestName) ** 2),
    promptLength: Math.log1p(length),
    catalogSize: Math.log(count),
  };
}

/** How much more each tool resembles the whole catalogue than most do. Such a tool is a little like every prompt. */
function typicality({ matrix, centre }: ToolVectors): Float32Array {
  const rows = scoreVectors(matrix, centre);
  const mean = rows.reduce((total, cosine) => total + cosine, 0) / rows.length;
  return perTool(rows.length / 2, (tool) => ((rows[2 * tool] as number) + (rows[2 * tool + 1] as number)) / 2 - mean);
}

export function vectorSignals({ matrix, centre, prompt, reply }: TurnVectors, replyWeight: number): Signals {
  const rows = scoreVectors(matrix, prompt);
  const replyRows = reply && scoreVectors(matrix, reply);
  const cosine = (row: number): number => Math.max(rows[row] as number, replyWeight * (replyRows?.[row] ?? 0));
  const count = rows.length / 2;
  const summary = perTool(count, (tool) => cosine(2 * tool));
  const details = perTool(count, (tool) => cosine(2 * tool + 1));
  const best = perTool(count, (tool) => Math.max(summary[tool] as number, details[tool] as number));
  const typical = typicality({ matrix, centre });
  return { summary, details, typical, meaningOfBest: relative(best), bestMeaning: largest(best) };
}

/** For each tool, the root of the chance of the likeliest tool that leads to it. */
export function followLinks(pairs: Uint32Array, chances: Float32Array): Float32Array {
  const reached = new Float32Array(chances.length);
  for (let pair = 0; pair < pairs.length; pair += 2) {
    const target = pairs[pair + 1] as number;
    reached[target] = Math.max(reached[target] as number, Math.sqrt(chances[pairs[pair] as number] as number));
  }
  return reached;
}

/** Tools go together: given each tool's chance by itself, what its toolset and the earlier calls add. */
export function companySignals(index: ToolIndex, alone: Float32Array, called: number[]): Signals {
  const { groups } = index;
  const count = groups.length;
  const [sums, bests, sizes] = [new Float32Array(count), new Float32Array(count), new Float32Array(count)];
  const chances = alone.slice();
  for (const tool of called) chances[tool] = Math.max(chances[tool] as number, CALLED_CHANCE);
  let total = 0;
  for (let tool = 0; tool < count; tool++) {
    const [group, chance] = [groups[tool] as number, chances[tool] as number];
    (sums[group] as number) += chance;
    (sizes[group] as number)++;
    bests[group] = Math.max(bests[group] as number, chance);
    total += chance;
  }
  const ofGroup = (tool: number): number => sums[groups[tool] as number] as number;
  return {
    alone: perTool(count, (tool) => Math.log((chances[tool] as number) + 1e-6)),
    toolset: perTool(count, (tool) => Math.log(ofGroup(tool) + 1e-4)),
    toolsetShare: perTool(count, (tool) => ofGroup(tool) / total),
    toolsetSize: perTool(count, (tool) => Math.log(sizes[groups[tool] as number] as number)),
    leadsToolset: perTool(count, (tool) => (chances[tool] as number) / (bests[groups[tool] as number] || 1)),
    looksUp: index.traits.looksUp as Float32Array,
    ofBest: relative(chances),
    rivals: perTool(count, (tool) => Math.sqrt(Math.max(0, ofGroup(tool) - (chances[tool] as number)))),
    mentioned: followLinks(index.mentions, chances),
    allTools: Math.log(total + 1e-4),
  };
}

/** Evidence that the turn needs any tool at all. */
export function needSignals(own: Signals, chances: Float32Array, { prompt }: TurnText, query: ToolQuery): Signals {
  return {
    bestChance: Math.log(largest(chances) + 1e-6),
    bestKeywords: largest(own.keywords as Float32Array),
    bestClause: largest(own.clause as Float32Array),
    bestIntent: largest(own.intent as Float32Array),
    bestMeaning: own.bestMeaning ?? 0,
    promptLength: own.promptLength ?? 0,
    catalogSize: own.catalogSize ?? 0,
    // An English model finds no tool close to such a prompt, which must not count against it.
    inOtherScript: Number(!isMostlyLatin(prompt)),
    soundsLikeTalk: Number(query.soundsLikeTalk),
    asksQuestion: Number(/^\W*(?:what|why|how|who|when|where|which|is|are|does)\b/i.test(prompt)),
    isPersonal: Number(/\b(?:my|our|we|for me|i(?:'d| would)? (?:need|want|like))\b/i.test(prompt)),
    hasIdentifier: Number(/[a-z\d][_/@.][a-z\d]|[a-z][A-Z]|[A-Z]\d|(?<!\w)['`]\w/.test(prompt)),
  };
}

/** Whether anything in the catalogue matches at all. Scores relative to the best would otherwise rank pure noise. */
export function hasMatch({ keywords, purposeOfBest, intent, bestMeaning = 0 }: Signals): boolean {
  const matchesPurpose = largest(purposeOfBest as Float32Array) + largest(intent as Float32Array) > 0;
  return matchesPurpose || largest(keywords as Float32Array) > NOISE_KEYWORDS || Number(bestMeaning) > NOISE_COSINE;
}
