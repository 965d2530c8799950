import { GRAM_BYTES } from "../../../../common/grams.js";

const MAX_DEPTH = 64;
const MAX_PATTERN_CHARS = 4096;

// Each of these is one step through the grammar of Rust's regex crate. Whatever fits none is not understood.
const GROUP_START = /\((?:\?(?:P?<[\w.[\]]+>|[imsUuR-]*:)|(?!\?))/y;
const FLAGS = /\(\?[imsUuR-]+\)/y;
const REPEAT = /(?:([*?])|\+|\{(\d+)(?:,\d*)?\})\??/y;
const ONE_LETTER_CLASS = /\[([\w .$*+?(){}|])\1?\]/iy;
const NOT_A_LITERAL =
  /[.^$]|\\(?:[dDsSwWbBAzaftnrv<>]|[xuUpP]\{[^}]*\}|x\p{AHex}{2}|u\p{AHex}{4}|U\p{AHex}{8}|[pP][A-Za-z])/uy;
const LITERAL = /\\([ -/:;=?@[-`{-~])|([^\\()[|*+?{])/uy;
const CLASS_START = /\[\^?\]?/y;
// A range may end in a bracket that opens no class, so that form is left out.
const CLASS_ITEM = /\\.|-(?!\[)|[^\\[\]-]/suy;
const CLASS_END = /\]/y;
const BAR = /\|/y;
const GROUP_END = /\)/y;
const CASE_FLAG = /\(\?[a-zA-Z-]*i/;
const HAS_NO_CASE_OR_IS_ASCII = /[\p{ASCII}\p{Lo}]/u;

/** What every match holds, apart from the case of ASCII letters: all of `texts`, and one branch of each choice. */
export interface Required {
  texts: string[];
  choices: Required[][];
}

class NotUnderstood extends Error {}

function provesNothing({ texts, choices }: Required): boolean {
  return texts.length === 0 && choices.length === 0;
}

class Reader {
  #at = 0;

  constructor(
    private readonly pattern: string,
    private readonly ignoresCase: boolean,
  ) {}

  whole(): Required {
    const required = this.#alternatives(0);
    if (this.#at < this.pattern.length) throw new NotUnderstood();
    return required;
  }

  #take(step: RegExp): RegExpExecArray | null {
    step.lastIndex = this.#at;
    const found = step.exec(this.pattern);
    if (found) this.#at = step.lastIndex;
    return found;
  }

  #alternatives(depth: number): Required {
    if (depth > MAX_DEPTH) throw new NotUnderstood();
    const first = this.#sequence(depth);
    const branches = [first];
    while (this.#take(BAR)) branches.push(this.#sequence(depth));
    if (branches.length === 1) return first;
    return { texts: [], choices: branches.some(provesNothing) ? [] : [branches] };
  }

  #sequence(depth: number): Required {
    const required: Required = { texts: [], choices: [] };
    let run = "";
    const endRun = (next = ""): void => {
      if (Buffer.byteLength(run) >= GRAM_BYTES) required.texts.push(run);
      run = next;
    };
    while (!"|)".includes(this.pattern.charAt(this.#at))) {
      const atom = this.#atom(depth);
      const repeat = this.#repeat();
      if (atom === undefined || repeat === "optional") endRun();
      else if (typeof atom === "string") {
        run += atom;
        if (repeat === "repeated") endRun(atom);
      } else {
        endRun();
        required.texts.push(...atom.texts);
        required.choices.push(...atom.choices);
      }
    }
    endRun();
    return required;
  }

  /** A character, what a group requires, or undefined for anything else. */
  #atom(depth: number): string | Required | undefined {
    if (this.#take(FLAGS) || this.#take(NOT_A_LITERAL)) return undefined;
    if (this.#take(GROUP_START)) {
      const required = this.#alternatives(depth + 1);
      if (!this.#take(GROUP_END)) throw new NotUnderstood();
      return required;
    }
    const literal = this.#take(ONE_LETTER_CLASS) ?? this.#take(LITERAL);
    if (!literal) return this.#skipClass();
    const character = literal[1] ?? literal[2] ?? "";
    return !this.ignoresCase || HAS_NO_CASE_OR_IS_ASCII.test(character) ? character : undefined;
  }

  #skipClass(): undefined {
    let depth = 0;
    do {
      if (this.#take(CLASS_START)) depth++;
      else if (depth > 0 && this.#take(CLASS_END)) depth--;
      else if (depth === 0 || !this.#take(CLASS_ITEM)) throw new NotUnderstood();
    } while (depth > 0);
  }

  #repeat(): "once" | "repeated" | "optional" {
    let kind: "once" | "repeated" | "optional" = "once";
    for (let repeat = this.#take(REPEAT); repeat; repeat = this.#take(REPEAT)) {
      kind = kind === "optional" || repeat[1] || Number(repeat[2]) === 0 ? "optional" : "repeated";
    }
    return kind;
  }
}

/** The text that a file must hold to match, or undefined if none can be proved. */
export function requiredLiterals(
  pattern: string,
  { literal, ignoreCase }: { literal: boolean; ignoreCase: boolean },
): Required | undefined {
  if (pattern.length > MAX_PATTERN_CHARS) return undefined;
  const regex = literal ? pattern.replace(/[\\.+*?()|[\]{}^$]/g, "\\$&") : pattern;
  try {
    const required = new Reader(regex, ignoreCase || CASE_FLAG.test(regex)).whole();
    return provesNothing(required) ? undefined : required;
  } catch (error) {
    if (error instanceof NotUnderstood) return undefined;
    throw error;
  }
}
