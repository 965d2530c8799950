import { stemmer } from "stemmer";
import { STOP_WORDS } from "./stop-words.js";

const MAX_WORD_LENGTH = 64;
const MAX_CACHED_WORDS = 20_000;
/** With no stemmer for a language, a fixed prefix is the best general stand-in. */
const FOREIGN_STEM_LENGTH = 5;

const UNSPACED = String.raw`\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}`;
const LETTER = String.raw`[\p{L}\p{M}\p{N}]`;
const RUN = new RegExp(`((?:(?=${LETTER})[${UNSPACED}])+)|(?:(?![${UNSPACED}])${LETTER})+`, "gu");
const ASCII_RUN = /[A-Za-z0-9]+/g;
const CAMEL_BOUNDARY = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;
const OPTIONAL_MARKS = /(?<=[\p{sc=Latn}\p{sc=Grek}\p{sc=Cyrl}\p{sc=Arab}\p{sc=Hebr}])\p{M}+/gu;
const IGNORED = /\p{Default_Ignorable_Code_Point}/gu;
const HAN = /\p{sc=Han}/u;

interface WordTerms {
  all: string[];
  content: string[];
}

const cache = new Map<string, WordTerms>();

/** Lower case, without the accents and vowel points that people leave out when typing. */
function fold(word: string): string {
  return word.toUpperCase().toLowerCase().normalize("NFD").replace(OPTIONAL_MARKS, "").normalize("NFC");
}

function stem(word: string): string {
  if (/^[a-z]+$/.test(word)) return stemmer(word);
  if (/[\p{N}\p{sc=Latn}]/u.test(word)) return word;
  // A final vowel is most often a case or number ending.
  return [...word.replace(/(?<=.{3})(?:[аеиоуыэюяіїє]|\p{M})+$/u, "")].slice(0, FOREIGN_STEM_LENGTH).join("");
}

/** `GitHub` gives its parts and itself, so that it meets both `github` and `git_hub`. */
function wordTerms(word: string): WordTerms {
  const known = cache.get(word);
  if (known) return known;
  // A slice would keep its whole source text alive in the cache.
  const copy = Buffer.from(word).toString();
  const parts = copy.split(CAMEL_BOUNDARY);
  const folded = (parts.length > 1 ? [...parts, copy] : parts).map(fold);
  const terms = { all: folded.map(stem), content: folded.filter((part) => !STOP_WORDS.has(part)).map(stem) };
  if (cache.size >= MAX_CACHED_WORDS) cache.clear();
  cache.set(copy, terms);
  return terms;
}

/** Scripts written without spaces give overlapping pairs. A Han character is a word by itself too. */
function addUnspacedTerms(run: string, terms: string[]): void {
  const characters = [...run];
  for (const [position, character] of characters.entries()) {
    if (characters.length === 1 || HAN.test(character)) terms.push(character);
    if (position > 0) terms.push(characters[position - 1] + character);
  }
}

/** The search terms of a text in any script, in order and with repeats. Tools and memories share it. */
export function tokenize(text: string, { keepStopWords = false } = {}): string[] {
  const terms: string[] = [];
  const isAscii = Buffer.byteLength(text) === text.length;
  const runs = isAscii ? text.matchAll(ASCII_RUN) : text.normalize("NFKC").replace(IGNORED, "").matchAll(RUN);
  for (const [run, unspaced] of runs) {
    if (unspaced) addUnspacedTerms(run, terms);
    else terms.push(...wordTerms(run.slice(0, MAX_WORD_LENGTH))[keepStopWords ? "all" : "content"]);
  }
  return terms;
}
