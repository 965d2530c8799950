// Scripts whose words have no spaces between them, or take endings freely. Each character counts as a word.
const UNSPACED = /[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+/g;

function fold(text: string): string {
  return text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f\u064b-\u0655]/g, "")
    .normalize("NFC")
    .replace(UNSPACED, (run) => [...run].join(" "));
}

/** Text as `Phrases` takes it: lower-case words without accents or apostrophes, each with a space on both sides. */
export function toWords(text: string): string {
  const words = fold(text.toLowerCase().replace(UNSPACED, " $& "))
    .replace(/['’]/g, "")
    .match(/[\p{L}\p{M}\p{N}_]+/gu);
  return words ? ` ${words.join(" ")} ` : " ";
}

/** The number of words, where two characters of an unspaced script make one. */
export function countWords(words: string): number {
  const all = words.split(" ").length - 2;
  return all - Math.floor((words.match(UNSPACED)?.length ?? 0) / 2);
}

/**
 * A list of phrases, matched as whole words. `|` or a line break parts them, `*` stands for the rest of a word,
 * `~` for up to four words, and groups, `?` and `$` work as in a regular expression.
 */
export class Phrases {
  readonly #anywhere: RegExp;
  readonly #atStart: RegExp;

  constructor(...lists: string[]) {
    const source = fold(lists.filter(Boolean).join("|").trim())
      .replace(/\s*\n\s*/g, "|")
      .replaceAll("*", "[^ ]*")
      .replaceAll("~ ", "(?:[^ ]+ ){0,4}?")
      .replaceAll("$", "(?= $)");
    const pattern = ` (?:${source || "(?!)"})(?= )`;
    this.#anywhere = new RegExp(pattern, "g");
    this.#atStart = new RegExp(`^(?:${pattern})+`);
  }

  in(words: string): boolean {
    return words.search(this.#anywhere) >= 0;
  }

  opens(words: string): boolean {
    return this.#atStart.test(words);
  }

  /** The distinct phrases found, in order. */
  all(words: string): string[] {
    return [...new Set(words.match(this.#anywhere))].map((found) => found.trim());
  }

  /** What follows the run of phrases at the start. */
  skip(words: string): string {
    return words.replace(this.#atStart, "");
  }

  remove(words: string): string {
    return words.replace(this.#anywhere, "");
  }
}
