import type { Candidate, MemoryHit, MemoryQuery, MemorySegment, QueryText } from "../../common/memory-index.js";
import { type Encoding, fromVector, type KeywordIndex, toVector, type Vector } from "../../common/rank.js";
import { dot, plus } from "../../common/vector-math.js";
import { buildKeywordIndex, countTerms, type Terms } from "./bm25.js";
import { KeywordMatch } from "./memory-keywords.js";
import { keepRelevant } from "./memory-relevance.js";
import { matchTokens } from "./token-match.js";
import { scoreVectors } from "./vectors.js";

// Weights against a cosine's 1. docs/benchmarks/memory.md says how they were chosen.
const KEYWORD_WEIGHT = 0.4;
/** Until a memory is embedded, its words stand in for its meaning. */
const STAND_IN_WEIGHT = 0.5;
const NEIGHBOUR_WEIGHT = 0.5;
const TOKEN_WEIGHT = 0.45;
const EARLIER_WEIGHT = 0.6;
/** What all of a scope's memories share, such as their subject's name, says nothing about which one is meant. */
const CENTRE_WEIGHT = 1.1;
/** The centre, neighbours and single tokens count half in a scope of this size. In a small one they are mostly chance. */
const HALF_WEIGHT_SIZE = 50;

const SHORTLIST = 50;
const RERANKED = 20;
const NEIGHBOURS = { reach: 6, fading: 0.8, laterShare: 0.5, withinMs: 3_600_000 };
/** A memory further than this below the best would only be filler. */
const MAX_GAP = 0.3;

interface RerankInput {
  candidates: Candidate[];
  message: Encoding | undefined;
  memoryCount: number;
}

interface Row {
  row: number;
  serial: number;
  score: number;
  vector: Vector | undefined;
}

export function indexMemories(texts: string[]): KeywordIndex {
  return buildKeywordIndex(texts.map((text) => countTerms(text)));
}

/** A small scope's memories differ by subject, which whole vectors show best. Details decide in a large one. */
function detailShare(memoryCount: number): number {
  return memoryCount ** 2 / (memoryCount ** 2 + HALF_WEIGHT_SIZE ** 2);
}

/** The terms and the unit vector of a message, leaning on the exchange before it if that is given. */
function interpret(message: QueryText, earlier?: QueryText): { terms: Terms; direction?: Float32Array } {
  const once = (text: string, weight: number) => Array.from(countTerms(text).keys(), (term) => [term, weight] as const);
  const own = once(message.text, 1);
  const before = once(earlier?.text ?? "", 1);
  // However long the exchange, it weighs less than the message.
  const weight = EARLIER_WEIGHT * Math.min(1, Math.max(2, own.length) / before.length);
  const terms = new Map([...before.map(([term]) => [term, weight] as const), ...own]);
  if (!message.encoding) return { terms };
  const direction = fromVector(message.encoding.vector);
  if (!earlier?.encoding) return { terms, direction };
  return {
    terms,
    direction: fromVector(toVector(plus(direction, EARLIER_WEIGHT, fromVector(earlier.encoding.vector)))),
  };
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
  if (!direction || !vectorSum) return keywords.map((score) => (KEYWORD_WEIGHT + STAND_IN_WEIGHT) * score);
  const centred = plus(direction, -CENTRE_WEIGHT / (keywords.length + HALF_WEIGHT_SIZE), vectorSum);
  const [query, length] = [toVector(centred), Math.sqrt(dot(centred, centred))];
  const scores = new Float32Array(keywords.length);
  let row = 0;
  for (const { matrix, serials } of segments) {
    const cosines = matrix ? scoreVectors(matrix, query) : new Float32Array(serials.length);
    for (let offset = 0; offset < cosines.length; offset++, row++) {
      const keyword = keywords[row] as number;
      scores[row] = KEYWORD_WEIGHT * keyword + (length * (cosines[offset] as number) || STAND_IN_WEIGHT * keyword);
    }
  }
  return scores;
}

/** The best rows, and among equals the newest. */
function shortlist({ segments, allowed, limit, message }: MemoryQuery, scores: Float32Array): Row[] {
  const size = Math.max(SHORTLIST, limit);
  const mayReturn = allowed && new Set(allowed);
  const width = message.encoding?.vector.length ?? 0;
  const best: Row[] = [];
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
function creditNeighbours(segments: MemorySegment[], candidates: Row[], match: KeywordMatch): void {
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
      candidate.score += NEIGHBOUR_WEIGHT * detailShare(gains.length) * best;
    }
  }
}

/** The memories that are relevant to a message, roughly in order. */
export function findMemories(query: MemoryQuery): Candidate[] {
  const { segments, message, earlier } = query;
  const indexes = segments.map((segment) => segment.keywords);
  const whole = interpret(message, earlier);
  const match = new KeywordMatch(indexes, whole.terms);
  const scores = scoreAll(query, match.scores(), whole.direction);
  const rows = shortlist(query, scores);
  creditNeighbours(segments, rows, match);
  rows.sort((a, b) => b.score - a.score);

  const { terms, direction } = query.refersBack || !earlier ? whole : interpret(message);
  const coverage = (terms === whole.terms ? match : new KeywordMatch(indexes, terms)).coverage();
  const asked = direction && toVector(direction);
  const matches = rows.map(({ row, serial, score, vector }) => ({
    serial,
    rank: score,
    coverage: coverage[row] as number,
    cosine: asked && vector && scoreVectors(vector, asked)[0],
  }));
  const memoryCount = query.allowed?.length ?? scores.length;
  const relevant = keepRelevant(matches, { message: message.text, terms, memoryCount });
  return relevant.slice(0, Math.max(RERANKED, query.limit));
}

/** Orders candidates by how well each token of the message is met too, and drops the filler. */
export function rerankMemories({ candidates, message, memoryCount }: RerankInput): MemoryHit[] {
  const signed = candidates.filter(({ tokenSigns }) => tokenSigns !== undefined);
  if (message && signed.length > 1) {
    const weight = TOKEN_WEIGHT * detailShare(memoryCount);
    const matches = matchTokens(
      message,
      signed.map(({ tokenSigns }) => tokenSigns as Uint8Array),
    );
    const gains = signed.map(({ cosine = 0 }, position) => (matches[position] as number) - cosine);
    const mean = gains.reduce((sum, gain) => sum + gain) / gains.length;
    for (const [position, candidate] of signed.entries())
      candidate.rank += weight * ((gains[position] as number) - mean);
  }
  const ordered = candidates.sort((a, b) => b.rank - a.rank);
  let shown = 1;
  return ordered
    .filter(({ rank }) => rank >= (ordered[0]?.rank ?? 0) - MAX_GAP)
    .map(({ serial, score, weak }) => {
      // Shown scores keep the order of the ranking.
      shown = Math.min(shown, score);
      return { serial, score: Number(shown.toFixed(3)), weak };
    });
}
