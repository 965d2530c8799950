import type { Argument } from "./words.js";

/** Why a command is not admitted, or undefined if it is. */
export type Refusal = string | undefined;

export interface Invocation {
  /** Each flag with its value, which is empty if it has none. */
  flags: [name: string, value: string][];
  operands: Argument[];
  flagAfterOperand: boolean;
}

export interface Rule {
  /**
   * The flags that only read, with spaces between them: `-abc` and `--long` take no value, `-abc=` and `--long=` take
   * one, `-abc[=]` and `--long[=]` may have one attached, `-abc:` take the next word only, and `-#` is a bare number.
   */
  flags?: string;
  /** The most operands that it only reads. Any number if absent. */
  maxOperands?: number;
  /** No flag of the program writes or starts another, so it does no harm if a file name is taken for one. */
  harmless?: boolean;
  /** Looks further at flags and operands that have passed. */
  check?(invocation: Invocation): Refusal;
  /** Replaces all of the above, for a program whose arguments are not flags and operands. */
  grammar?(args: Argument[]): Refusal;
  admits: string[];
  refuses: string[];
}

type Takes = "" | "=" | "[=]" | ":";

const flagTables = new WeakMap<Rule, Map<string, Takes>>();

export function flagsOf(rule: Rule): Map<string, Takes> {
  let table = flagTables.get(rule);
  if (table) return table;
  table = new Map();
  for (const [, dashes, name = "", takes = ""] of (rule.flags ?? "").matchAll(/(--?)([\w#-]+)(=|\[=\]|:)?/g)) {
    for (const each of dashes === "--" ? [name] : name) table.set(dashes + each, takes as Takes);
  }
  flagTables.set(rule, table);
  return table;
}

/** Reads one word of flags into `flags`. Returns true if its last flag takes the next word as its value. */
function readFlags(word: string, table: Map<string, Takes>, flags: Invocation["flags"]): Refusal | true {
  if (/^-\d+$/.test(word) && table.has("-#")) return undefined;
  if (word.startsWith("--")) {
    const [name = ""] = word.split("=", 1);
    const takes = table.get(name);
    if (takes === undefined || (takes === "" && name !== word)) return `${word} is not a flag that is known to read`;
    flags.push([name, word.slice(name.length + 1)]);
    return (takes === "=" && name === word) || undefined;
  }
  for (let at = 1; at < word.length; at++) {
    const name = `-${word[at]}`;
    const takes = table.get(name);
    const rest = takes ? word.slice(at + 1) : "";
    if (takes === undefined || (takes === ":" && rest)) return `${name} is not a flag that is known to read`;
    flags.push([name, rest]);
    if (takes) return (takes !== "[=]" && !rest) || undefined;
  }
  return undefined;
}

export function mayExpandToFlag({ text, expands }: Argument): boolean {
  return expands === "variable" || (expands === "names" && /^(-|$)/.test(text));
}

/** Undefined if the program only reads when it is given `args`. */
export function refusalOf(rule: Rule, args: Argument[]): Refusal {
  if (rule.grammar) return rule.grammar(args);
  const table = flagsOf(rule);
  const { harmless, maxOperands = Number.POSITIVE_INFINITY } = rule;
  const counted = rule.maxOperands !== undefined;
  const flags: Invocation["flags"] = [];
  const operands: Argument[] = [];
  let awaitingValue: Invocation["flags"][number] | undefined;
  let flagsEnded = false;
  let flagAfterOperand = false;
  for (const argument of args) {
    const { text, expands, source } = argument;
    if (expands === "variable" || (!harmless && mayExpandToFlag(argument))) return `${source} could expand to a flag`;
    if (expands && (counted || (awaitingValue && !harmless))) return `${source} could expand to several words`;
    const likeFlag = text.startsWith("-") && text !== "-";
    flagAfterOperand ||= likeFlag && operands.length > 0;
    // BSD and GNU programs differ on where flags end and on which take a value, so both readings must be safe.
    if (likeFlag && !harmless && (awaitingValue || flagsEnded || (counted && flagAfterOperand))) {
      return `${source} could be a flag or an operand`;
    }
    if (awaitingValue) {
      awaitingValue[1] = text;
      awaitingValue = undefined;
    } else if (!likeFlag || flagsEnded) operands.push(argument);
    else if (text === "--") flagsEnded = true;
    else {
      const outcome = readFlags(text, table, flags);
      if (typeof outcome === "string") return outcome;
      if (outcome) awaitingValue = flags.at(-1);
    }
  }
  if (operands.length > maxOperands) return `the operand ${operands[maxOperands]?.source} could make it write`;
  return rule.check?.({ flags, operands, flagAfterOperand });
}
