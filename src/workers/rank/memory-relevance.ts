import type { MemoryHit } from "../../common/memory-index.js";
import type { Terms } from "./bm25.js";
import { isTelling } from "./memory-keywords.js";

/** The best match that chance gives grows with the logarithm of a scope's size, between these sizes. */
const SIZES = { small: 20, large: 1000 };
const MEANING_FLOOR = { small: 0.26, growth: 0.036 };
const WORDS_FLOOR = { small: 0.15, growth: 0.05 };
/** A word or two, such as a greeting, is a little like everything. */
const BREVITY_RISE = 0.08;
/** Someone's likes and circumstances bear on advice even when they look little like the request. */
const ADVICE_DROP = 0.13;
const ABOUT_SELF_DROP = 0.04;
const WEAK_MARGIN = 0.1;

const ASKS_ADVICE =
  /\b(recommend|suggest|advi[cs]e|(should|can|could) (i|we)\b|for (me|us)\b|(ideas|options|tips)\b|what are some)/i;
const ABOUT_SELF = /\b(i|my|we|our)\b/i;

interface Match {
  /** The share of the message's words that the memory has. */
  coverage: number;
  cosine: number | undefined;
}

/** Keeps the matches that bear on a message. Beside a sure one, those that just miss the floor are kept too. */
export function keepRelevant<Found extends Match>(
  matches: Found[],
  { message, terms, memoryCount }: { message: string; terms: Terms; memoryCount: number },
): (Found & Omit<MemoryHit, "serial">)[] {
  const chance = Math.log(Math.min(Math.max(memoryCount, SIZES.small), SIZES.large) / SIZES.small);
  const rise = [...terms.keys()].filter(isTelling).length <= 2 ? BREVITY_RISE : 0;
  const drop = ASKS_ADVICE.test(message) ? ADVICE_DROP : ABOUT_SELF.test(message) ? ABOUT_SELF_DROP : 0;
  const meaningFloor = MEANING_FLOOR.small + MEANING_FLOOR.growth * chance + rise - drop;
  const wordsFloor = WORDS_FLOOR.small + WORDS_FLOOR.growth * chance;
  const judged = matches.map((match) => {
    const words = Math.min(1, match.coverage);
    // Cubed, so that a stray shared word adds nothing and a name or a code that the model does not know still counts.
    const [evidence, floor] =
      match.cosine === undefined ? [words, wordsFloor] : [match.cosine + words ** 3 / 2, meaningFloor];
    return { ...match, margin: evidence - floor, score: Math.min(1, evidence), weak: evidence < floor + WEAK_MARGIN };
  });
  const leastMargin = judged.every(({ weak }) => weak) ? 0 : -WEAK_MARGIN;
  return judged.filter(({ margin }) => margin >= leastMargin);
}
