import { distance } from "fastest-levenshtein";

const MIN_LENGTH = 5;
const MIN_LENGTH_FOR_TWO_EDITS = 9;

/** Terms by their first letter, which people seldom get wrong. Joined, as one string crosses threads quickly. */
export type Vocabulary = Record<string, string>;

export function buildVocabulary(terms: Iterable<string>): Vocabulary {
  const vocabulary: Vocabulary = {};
  for (const term of new Set(terms)) {
    if (term.length >= MIN_LENGTH) vocabulary[term.charAt(0)] = `${vocabulary[term.charAt(0)] ?? ""} ${term}`;
  }
  return vocabulary;
}

function swapsNeighbours(typed: string, term: string): boolean {
  const at = [...typed].findIndex((letter, position) => letter !== term[position]);
  return typed.slice(0, at) + typed.charAt(at + 1) + typed.charAt(at) + typed.slice(at + 2) === term;
}

/** The known term that `typed` most likely misspells. */
export function nearMiss(vocabulary: Vocabulary, typed: string): string | undefined {
  if (typed.length < MIN_LENGTH || /\d/.test(typed)) return undefined;
  let allowed = typed.length < MIN_LENGTH_FOR_TWO_EDITS ? 1 : 2;
  let nearest: string | undefined;
  for (const term of vocabulary[typed.charAt(0)]?.split(" ") ?? []) {
    if (Math.abs(term.length - typed.length) > allowed) continue;
    const edits = distance(typed, term);
    if (edits === 1 || (edits === 2 && swapsNeighbours(typed, term))) return term;
    if (edits <= allowed) [nearest, allowed] = [term, edits - 1];
  }
  return nearest;
}
