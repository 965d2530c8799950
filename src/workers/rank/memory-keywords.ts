import type { KeywordIndex } from "../../common/rank.js";
import { documentFrequency, inverseFrequency, scoreKeywords, type Terms } from "./bm25.js";

// Memories are short, so a repeat or a few more words say little.
const BM25 = { k1: 0.6, b: 0.3 };
const MAX_TERMS = 48;
const MAX_CONTEXT_TERMS = 12;
/** Among a handful of memories every word is common. Judging a match as if among this many more keeps it fair. */
const UNSEEN_MEMORIES = 20;
/** Matching this many rare words is a full match, however long the message. */
const FULL_MATCH_TERMS = 5;

/** A number this short is in too many texts to be about any of them. */
export function isTelling(term: string): boolean {
  return !/^\d{1,2}$/.test(term);
}

interface QueryTerm {
  term: string;
  weight: number;
  holders: number;
}

/** How the words of a query meet each memory. A memory that has them all scores about 1. */
export class KeywordMatch {
  readonly #count: number;
  /** The rarest first. */
  readonly #known: QueryTerm[];
  readonly #terms: QueryTerm[];
  readonly #total: number;

  constructor(
    private readonly segments: KeywordIndex[],
    terms: Terms,
  ) {
    this.#count = segments.reduce((sum, segment) => sum + segment.lengths.length, 0);
    this.#terms = Array.from(terms, ([term, weight]) => ({ term, weight, holders: documentFrequency(segments, term) }));
    this.#known = this.#terms
      .filter(({ holders }) => holders > 0)
      .sort((a, b) => this.#worth(b) - this.#worth(a))
      .slice(0, MAX_TERMS);
    this.#total = this.#terms.reduce((sum, term) => sum + this.#worth(term), 0);
  }

  /** For ordering. */
  scores(): Float32Array {
    return this.#score(this.#known, (term) => term.weight / this.#total, BM25);
  }

  /** For judging whether a memory is relevant at all. */
  coverage(): Float32Array {
    const count = this.#count + UNSEEN_MEMORIES;
    const worth = (term: QueryTerm): number => (isTelling(term.term) ? this.#worth(term, count) : 0);
    const whole = this.#terms.reduce((sum, term) => sum + worth(term), 0);
    const full = Math.min(whole, FULL_MATCH_TERMS * inverseFrequency(1, count)) || 1;
    return this.#score(this.#known, (term) => worth(term) / inverseFrequency(term.holders, this.#count) / full, {
      k1: 0,
    });
  }

  /** For each of the rarest terms, what it adds to the score of each memory. */
  *byTerm(): Generator<Float32Array> {
    for (const term of this.#known.slice(0, MAX_CONTEXT_TERMS)) {
      yield this.#score([term], ({ weight }) => weight / this.#total, { k1: 0 });
    }
  }

  #worth({ weight, holders }: QueryTerm, count = this.#count): number {
    return weight * inverseFrequency(holders, count);
  }

  #score(terms: QueryTerm[], weigh: (term: QueryTerm) => number, options: { k1: number }): Float32Array {
    return scoreKeywords(this.segments, new Map(terms.map((term) => [term.term, weigh(term)])), options);
  }
}
