import { countTerms, documentFrequency, type Terms } from "./bm25.js";
import { ASSENT, CONVERSATION, INTENTS, PLEASANTRIES, WEAK_WORDS } from "./intents.js";
import { nearMiss } from "./spelling.js";
import { tokenize } from "./tokenize.js";
import type { ToolIndex } from "./tool-index.js";

const NEAR_MISS_WEIGHT = 0.6;
const WEAK_WEIGHT = 0.3;
const MAX_CLAUSES = 12;
const CLAUSE_END = /[.!?;:,]\s|[。！？；，\n]|\b(?:and|then)\b/;
const SAYS_YES = /\b(?:yes|yeah|yep|go ahead|proceed|do (?:it|that))\b|^\W*(?:sure|please)\W*(?:$|thank|do)/i;
const NUMBER = /^\d+$/;
const MAX_CORRECTIONS = 32;
/** A prompt of this many words or fewer means whatever the reply before it offered. */
const VAGUE_WORDS = 1.5;

export interface TurnText {
  prompt: string;
  reply: string;
  /** Groups of words that stand for each other. */
  aliases: string[][];
}

export interface ToolQuery {
  terms: Terms;
  /** For each kind of request that the turn hints at: the words of its tools, and how strong the hint is. */
  intents: { terms: Terms; strength: number }[];
  /** The parts of a prompt that asks for several things. */
  clauses: Terms[];
  acceptsOffer: boolean;
  soundsLikeTalk: boolean;
  /** From 0 to 1. */
  replyWeight: number;
  asksForNothing: boolean;
}

/** Keeps stop words, so that a phrase such as "from now on" can be found. */
const phraseOf = (text: string): string => ` ${tokenize(text, { keepStopWords: true }).join(" ")} `;

const assent = new Set(tokenize(ASSENT));
const pleasantries = PLEASANTRIES.split(/\s+/).map((words) => ({ phrase: phraseOf(words), terms: tokenize(words) }));
const weakWords = new Set(tokenize(WEAK_WORDS));
const talkCues = CONVERSATION.split(/\s+/).map(phraseOf);
const intents = INTENTS.map(({ means, cues, pattern }) => ({
  terms: countTerms(means),
  phrases: cues.split(/\s+/).map(phraseOf),
  pattern,
}));

/** The text, followed by each group of aliases that it uses. */
function withAliases(text: string, aliases: string[][]): string[] {
  const phrase = aliases.length > 0 ? phraseOf(text) : "";
  const isUsed = (word: string): boolean => phraseOf(word).trim() !== "" && phrase.includes(phraseOf(word));
  return [text, ...aliases.filter((group) => group.some(isUsed)).map((group) => group.join(" "))];
}

/** The words of each kind of request that a text hints at. An alias is the user's own hint. */
function hintsOf([text = "", ...aliases]: string[], phrase: string, strength: number): ToolQuery["intents"] {
  const hinted = intents.filter(
    ({ phrases, pattern }) => pattern?.test(text) || phrases.some((cue) => phrase.includes(cue)),
  );
  return [...hinted.map(({ terms }) => terms), ...aliases.map(weighted)].map((terms) => ({ terms, strength }));
}

function weighted(text: string): Terms {
  return new Map(tokenize(text).map((term) => [term, weakWords.has(term) || NUMBER.test(term) ? WEAK_WEIGHT : 1]));
}

/** Each term counts once, with the likely spelling of one that no tool has. */
function termsOf(text: string, index: ToolIndex): Terms {
  const terms = weighted(text);
  const unknown = [...terms.keys()].filter((term) => documentFrequency([index.text], term) === 0);
  for (const term of unknown.slice(0, MAX_CORRECTIONS)) {
    const meant = nearMiss(index.vocabulary, term);
    if (meant && !terms.has(meant)) terms.set(meant, NEAR_MISS_WEIGHT);
  }
  return terms;
}

export function buildQuery(index: ToolIndex, { prompt, reply, aliases }: TurnText): ToolQuery {
  const promptPhrase = phraseOf(prompt);
  const courtesies = pleasantries.filter(({ phrase }) => promptPhrase.includes(phrase));
  const courteous = new Set(courtesies.flatMap(({ terms }) => terms));
  const words = tokenize(prompt).filter((term) => !assent.has(term) && !courteous.has(term) && !NUMBER.test(term));
  const ownWords = words.length;
  const soundsLikeTalk = talkCues.some((cue) => promptPhrase.includes(cue));
  const isCourtesy = ownWords === 0 && (courtesies.length > 0 || soundsLikeTalk) && !SAYS_YES.test(prompt);
  const replyWeight = reply ? Math.min(1, VAGUE_WORDS / ownWords) : 0;

  const [asked, offered] = [withAliases(prompt, aliases), withAliases(reply, aliases)];
  const terms = termsOf(asked.join(" "), index);
  for (const [term, weight] of termsOf(offered.join(" "), index)) {
    terms.set(term, Math.max(terms.get(term) ?? 0, weight * replyWeight));
  }
  return {
    terms,
    intents: [...hintsOf(asked, promptPhrase, 1), ...(reply ? hintsOf(offered, phraseOf(reply), replyWeight) : [])],
    clauses: prompt.split(CLAUSE_END, MAX_CLAUSES).map(weighted),
    replyWeight,
    acceptsOffer: reply !== "" && (ownWords === 0 || SAYS_YES.test(prompt)),
    soundsLikeTalk,
    asksForNothing: isCourtesy || (ownWords === 0 && !reply),
  };
}
