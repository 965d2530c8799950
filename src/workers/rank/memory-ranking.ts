import type { MemoryHit, MemoryQuery, MemorySegment, QueryText } from "../../common/memory-index.js";
import { fromVector, type KeywordIndex, toVector, type Vector } from "../../common/rank.js";
import { dot, plus } from "../../common/vector-math.js";
import { buildKeywordIndex, countTerms, type Terms } from "./bm25.js";
import { isTelling, KeywordMatch } from "./memory-keywords.js";
import { scoreVectors } from "./vectors.js";

// Weights against a cosine's 1. docs/benchmarks/memory.md says how they were chosen.
const KEYWORD_WEIGHT = 0.5;
const NEIGHBOUR_WEIGHT = 0.42;
const EARLIER_WEIGHT = 0.6;
/** What all of a scope's memories share, such as their subject's name, says nothing about which one is meant. */
const CENTRE_WEIGHT = 1.1;
/** The centre of a small scope is mostly chance. It counts half at this size. */
const CENTRE_HALF_SIZE = 50;

const SHORTLIST = 50;
const NEIGHBOURS = { reach: 6, fading: 0.8, laterShare: 0.5, withinMs: 3_600_000 };
/** A memory further than this below the best would only be filler. */
const MAX_GAP = 0.35;
const WEAK_MARGIN = 0.1;

interface Candidate {
  row: number;
  serial: number;
  score: number;
  vector: Vector | undefined;
}

export function indexMemories(texts: string[]): KeywordIndex {
  return buildKeywordIndex(texts.map((text) => countTerms(text)));
}

/** The terms and the unit vector of a message, leaning on the exchange before it if that is given. */
function interpret(message: QueryText, earlier?: QueryText): { terms: Terms; direction?: Float32Array } {
  const once = (text: string, weight: number) => Array.from(countTerms(text).keys(), (term) => [term, weight] as const);
  const own = once(message.text, 1);
  const before = once(earlier?.text ?? "", 1);
  // However long the exchange, it weighs less than the message.
  const weight = EARLIER_WEIGHT * Math.min(1, Math.max(2, own.length) / before.length);
  const terms = new Map([...before.map(([term]) => [term, weight] as const), ...own]);
  if (!message.vector) return { terms };
  const direction = fromVector(message.vector);
  if (!earlier?.vector) return { terms, direction };
  return { terms, direction: fromVector(toVector(plus(direction, EARLIER_WEIGHT, fromVector(earlier.vector)))) };
}

function locate(segments: MemorySegment[], row: number): [MemorySegment, number] | undefined {
  let offset = row;
  for (const segment of segments) {
    if (offset < segment.serials.length) return offset < 0 ? undefined : [segment, offset];
    offset -= segment.serials.length;
  }
  return undefined;
}

/** Keyword scores, plus each memory's likeness to the query beyond what the whole scope has. */
function scoreAll(
  { segments, vectorSum }: MemoryQuery,
  keywords: Float32Array,
  direction?: Float32Array,
): Float32Array {
  if (!direction || !vectorSum) return keywords.map((score) => KEYWORD_WEIGHT * score);
  const centred = plus(direction, -CENTRE_WEIGHT / (keywords.length + CENTRE_HALF_SIZE), vectorSum);
  const [query, length] = [toVector(centred), Math.sqrt(dot(centred, centred))];
  const scores = new Float32Array(keywords.length);
  let row = 0;
  for (const { matrix, serials } of segments) {
    const cosines = matrix ? scoreVectors(matrix, query) : new Float32Array(serials.length);
    for (let offset = 0; offset < cosines.length; offset++, row++) {
      const keyword = keywords[row] as number;
      // Until a memory is embedded, its words stand in for its meaning.
      scores[row] = KEYWORD_WEIGHT * keyword + (length * (cosines[offset] as number) || KEYWORD_WEIGHT * keyword);
    }
  }
  return scores;
}

/** The best rows, and among equals the newest. */
function shortlist({ segments, allowed, limit, message }: MemoryQuery, scores: Float32Array): Candidate[] {
  const size = Math.max(SHORTLIST, limit);
  const mayReturn = allowed && new Set(allowed);
  const width = message.vector?.length ?? 0;
  const best: Candidate[] = [];
  let lowest = Number.NEGATIVE_INFINITY;
  let row = scores.length - 1;
  for (const { serials, matrix } of segments.toReversed()) {
    for (let offset = serials.length - 1; offset >= 0; offset--, row--) {
      const score = scores[row] as number;
      const serial = serials[offset] as number;
      if (score <= lowest || mayReturn?.has(serial) === false) continue;
      const bytes = matrix?.subarray(offset * width, (offset + 1) * width);
      const place = best.findLastIndex((other) => other.score >= score) + 1;
      best.splice(place, 0, { row, serial, score, vector: bytes?.some(Boolean) ? bytes : undefined });
      if (best.length > size) lowest = best.pop()?.score ?? lowest;
    }
  }
  return best;
}

/** Notes saved together lean on each other ("She is in my class"), so words of the query just before one count. */
function creditNeighbours(segments: MemorySegment[], candidates: Candidate[], match: KeywordMatch): void {
  const { reach, fading, laterShare, withinMs } = NEIGHBOURS;
  const savedAt = (row: number): number => {
    const [segment, offset] = locate(segments, row) ?? [];
    return segment?.savedAt[offset as number] ?? Number.NaN;
  };
  for (const gains of match.byTerm()) {
    for (const candidate of candidates.filter(({ row }) => gains[row] === 0)) {
      let best = 0;
      for (let step = -reach; step <= reach; step++) {
        const row = candidate.row + step;
        const gain = (gains[row] ?? 0) * fading ** (Math.abs(step) - 1) * (step > 0 ? laterShare : 1);
        if (gain > best && Math.abs(savedAt(row) - savedAt(candidate.row)) <= withinMs) best = gain;
      }
      candidate.score += NEIGHBOUR_WEIGHT * best;
    }
  }
}

/** The least evidence that makes a memory relevant. The best match that chance gives grows with the scope. */
function floors(count: number, terms: Terms, isPersonal: boolean): { meaning: number; words: number } {
  const chance = Math.log(Math.min(Math.max(count, 20), 1000) / 20);
  // A word or two, such as a greeting, is a little like everything.
  const brevity = [...terms.keys()].filter(isTelling).length <= 2 ? 0.09 : 0;
  return { meaning: 0.25 + 0.035 * chance + brevity - (isPersonal ? 0.09 : 0), words: 0.15 + 0.04 * chance };
}

/** The memories that are relevant to a message, best first. */
export function rankMemories(query: MemoryQuery): MemoryHit[] {
  const { segments, message, earlier } = query;
  const indexes = segments.map((segment) => segment.keywords);
  const whole = interpret(message, earlier);
  const match = new KeywordMatch(indexes, whole.terms);
  const scores = scoreAll(query, match.scores(), whole.direction);
  const candidates = shortlist(query, scores);
  creditNeighbours(segments, candidates, match);
  candidates.sort((a, b) => b.score - a.score);

  const { terms, direction } = query.refersBack || !earlier ? whole : interpret(message);
  const coverage = (terms === whole.terms ? match : new KeywordMatch(indexes, terms)).coverage();
  const floor = floors(query.allowed?.length ?? scores.length, terms, query.isPersonal);
  const hits: MemoryHit[] = [];
  let best: number | undefined;
  for (const { row, serial, score, vector } of candidates) {
    const words = Math.min(1, coverage[row] as number);
    const meaning = direction && vector && dot(direction, fromVector(vector));
    const [evidence, least] = meaning === undefined ? [words, floor.words] : [meaning + words ** 3 / 2, floor.meaning];
    if (evidence < least) continue;
    best ??= score;
    if (hits.length === query.limit || score < best - MAX_GAP) break;
    // Shown scores keep the order of the ranking.
    const shown = Math.min(evidence, hits.at(-1)?.score ?? 1);
    hits.push({ serial, score: Number(shown.toFixed(3)), weak: evidence < least + WEAK_MARGIN });
  }
  return hits;
}
