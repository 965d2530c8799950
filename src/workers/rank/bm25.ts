import type { KeywordIndex } from "../../common/rank.js";
import { sharedArray } from "../../common/shared-array.js";
import { tokenize } from "./tokenize.js";

/** Terms with their weights: a document's frequencies, or a query. */
export type Terms = Map<string, number>;

export interface Bm25Options {
  /** How soon repeats of a term stop counting. */
  k1?: number;
  /** How much a long document is marked down, from 0 to 1. */
  b?: number;
}

/** Adds `weight` to `terms` for each term of `text`. One call for each field gives field boosts. */
export function countTerms(text: string, weight = 1, terms: Terms = new Map()): Terms {
  for (const term of tokenize(text)) terms.set(term, (terms.get(term) ?? 0) + weight);
  return terms;
}

/** 53 bits, so that the index needs no strings, which threads cannot share. */
function hashTerm(term: string): number {
  let low = 0x811c9dc5;
  let high = 0x9e3779b9;
  for (let position = 0; position < term.length; position++) {
    const unit = term.charCodeAt(position);
    low = Math.imul(low ^ unit, 0x01000193);
    high = Math.imul(high ^ (high >>> 15) ^ unit, 0x85ebca6b);
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}

export function buildKeywordIndex(documents: readonly Terms[]): KeywordIndex {
  const lengths = sharedArray(Float32Array, documents.length);
  const holders = new Map<string, number[]>();
  let postingCount = 0;
  let totalLength = 0;
  for (const [document, terms] of documents.entries()) {
    let length = 0;
    for (const [term, frequency] of terms) {
      length += frequency;
      if (!holders.get(term)?.push(document, frequency)) holders.set(term, [document, frequency]);
    }
    lengths[document] = length;
    totalLength += length;
    postingCount += terms.size;
  }
  const index: KeywordIndex = {
    terms: sharedArray(Float64Array, holders.size),
    starts: sharedArray(Uint32Array, holders.size + 1),
    documents: sharedArray(Uint32Array, postingCount),
    frequencies: sharedArray(Float32Array, postingCount),
    lengths,
    totalLength,
  };
  const sorted = Array.from(holders, ([term, pairs]) => ({ hash: hashTerm(term), pairs }));
  sorted.sort((left, right) => left.hash - right.hash);
  let posting = 0;
  for (const [position, { hash, pairs }] of sorted.entries()) {
    for (let pair = 0; pair < pairs.length; pair += 2, posting++) {
      index.documents[posting] = pairs[pair] as number;
      index.frequencies[posting] = pairs[pair + 1] as number;
    }
    index.terms[position] = hash;
    index.starts[position + 1] = posting;
  }
  return index;
}

function postingRange({ terms, starts }: KeywordIndex, hash: number): [start: number, end: number] {
  let low = 0;
  let high = terms.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((terms[middle] as number) < hash) low = middle + 1;
    else high = middle;
  }
  return terms[low] === hash ? [starts[low] as number, starts[low + 1] as number] : [0, 0];
}

/** How many documents hold the term. */
export function documentFrequency(segments: readonly KeywordIndex[], term: string): number {
  const hash = hashTerm(term);
  return segments.map((segment) => postingRange(segment, hash)).reduce((sum, [start, end]) => sum + end - start, 0);
}

export function inverseFrequency(holders: number, documentCount: number): number {
  return Math.log(1 + (documentCount - holders + 0.5) / (holders + 0.5));
}

/** The BM25 score of every document, segment after segment. The segments count as one collection. */
export function scoreKeywords(
  segments: readonly KeywordIndex[],
  query: Terms,
  { k1 = 1.2, b = 0.75 }: Bm25Options = {},
): Float32Array {
  const documentCount = segments.reduce((sum, segment) => sum + segment.lengths.length, 0);
  const averageLength = segments.reduce((sum, segment) => sum + segment.totalLength, 0) / documentCount;
  const scores = new Float32Array(documentCount);
  for (const [term, weight] of query) {
    const hash = hashTerm(term);
    const gain = weight * (k1 + 1) * inverseFrequency(documentFrequency(segments, term), documentCount);
    let first = 0;
    for (const segment of segments) {
      const { documents, frequencies, lengths } = segment;
      const [start, end] = postingRange(segment, hash);
      for (let posting = start; posting < end; posting++) {
        const document = documents[posting] as number;
        const frequency = frequencies[posting] as number;
        const damping = k1 * (1 - b + (b * (lengths[document] as number)) / averageLength);
        (scores[first + document] as number) += (gain * frequency) / (frequency + damping);
      }
      first += lengths.length;
    }
  }
  return scores;
}

/** For each document, its frequencies of the query's terms, summed by their weights. */
export function sumFrequencies(index: KeywordIndex, query: Terms): Float32Array {
  const sums = new Float32Array(index.lengths.length);
  for (const [term, weight] of query) {
    const [start, end] = postingRange(index, hashTerm(term));
    for (let posting = start; posting < end; posting++) {
      (sums[index.documents[posting] as number] as number) += weight * (index.frequencies[posting] as number);
    }
  }
  return sums;
}
