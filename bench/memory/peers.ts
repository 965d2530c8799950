import { type Encoding, toMatrix, type Vector } from "../../src/common/rank.js";
import type { Engine } from "../../src/main/engine.js";
import type { Model } from "../../src/main/runtime/embedder.js";
import { listMemories } from "../../src/main/store/memories.js";
import { tokenSignsOf, vectorsIn } from "../../src/main/store/memory-feed.js";
import { buildKeywordIndex, countTerms, scoreKeywords, type Terms } from "../../src/workers/rank/bm25.js";
import { scoreVectors } from "../../src/workers/rank/vectors.js";

/** The ids of the three best memories. */
export type Ranker = (prompt: string) => Promise<string[]>;

export interface Embedded extends Encoding {
  id: string;
  text: string;
}

/** A scope's memories, with the vectors that the engine made for them. */
export function readEmbedded(engine: Engine, scope: string, model: Model): Promise<Embedded[]> {
  return engine.context.store.read((sql) => {
    const rows = vectorsIn(sql, scope, { after: 0, last: Number.MAX_SAFE_INTEGER }, model.id);
    const vectors = new Map(rows.map(({ serial, vector }) => [serial, vector]));
    const signs = tokenSignsOf(sql, [...vectors.keys()], model.id);
    const memories = listMemories(sql, { scopes: [scope] }, { oldestFirst: true });
    return memories.map(({ id, text, serial }) => ({
      id,
      text,
      vector: vectors.get(serial) as Vector,
      tokenSigns: signs.get(serial) as Uint8Array,
    }));
  });
}

function bestThree(notes: Embedded[], scores: ArrayLike<number>): string[] {
  const best: { id: string; score: number }[] = [];
  for (const [position, { id }] of notes.entries()) {
    const score = scores[position] as number;
    if (score <= (best[2]?.score ?? 0)) continue;
    best.push({ id, score });
    best.sort((a, b) => b.score - a.score).splice(3);
  }
  return best.map(({ id }) => id);
}

export function tfIdf(notes: Embedded[]): Ranker {
  const documents = notes.map(({ text }) => countTerms(text));
  const holders = new Map<string, number>();
  for (const term of documents.flatMap((terms) => [...terms.keys()])) holders.set(term, (holders.get(term) ?? 0) + 1);
  const weigh = (terms: Terms): Terms => {
    const rarity = (term: string) => 1 + Math.log((1 + notes.length) / (1 + (holders.get(term) ?? 0)));
    const weights = Array.from(terms, ([term, count]) => [term, count * rarity(term)] as const);
    const length = Math.hypot(...weights.map(([, weight]) => weight));
    return new Map(weights.map(([term, weight]) => [term, weight / length]));
  };
  const rows = documents.map(weigh);
  return async (prompt) => {
    const query = [...weigh(countTerms(prompt))];
    return bestThree(
      notes,
      rows.map((row) => query.reduce((sum, [term, weight]) => sum + weight * (row.get(term) ?? 0), 0)),
    );
  };
}

export function bm25(notes: Embedded[]): Ranker {
  const index = buildKeywordIndex(notes.map(({ text }) => countTerms(text)));
  return async (prompt) => bestThree(notes, scoreKeywords([index], countTerms(prompt)));
}

export function cosine(notes: Embedded[], model: Model): Ranker {
  const matrix = toMatrix(notes.map(({ vector }) => vector));
  return async (prompt) => bestThree(notes, scoreVectors(matrix, await model.embedQuery(prompt)));
}
