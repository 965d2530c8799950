import type { CommandArgument, WordPart } from "unbash";

/** What is known of a word before the shell expands it. */
export interface Argument {
  /** The word's value or, if it expands, the fixed text that every result starts with. */
  text: string;
  /** `names` stands for a glob or braces, which give any number of words. */
  expands?: "names" | "variable";
  /** The word as it was typed. */
  source: string;
}

// Bash has the last word on what expands, so unquoted text must be plainly inert whatever the parser made of it.
const PLAIN_TEXT = /^(?:[^\\$`*?[{'"()<>|&;\s]|\\[\s\S]|\{[\w-]*\}|\$$)*$/;
const PLAIN_QUOTED_TEXT = /^(?:[^\\$`]|\\[\s\S]|\$(?=[|)\s]|\\[^\n]|$))*$/;
const PLAIN_ANSI_QUOTE = /^\$'(?:[^\\']|\\[tnr])*'$/;
const PLAIN_PATTERN = /^(?:[*?]+|\[[!^]?[\w.-]+\]|\{[\w.,/*-]+\})$/;
const PLAIN_VARIABLE = /^\$(?:[A-Za-z_]\w*|\{[A-Za-z_]\w*\}|\?)$/;
const OTHER_THAN_HOME = /^~[^/]/;

/** Adds a part to `argument`, or returns false if its effect is not known. */
function addPart(argument: Argument, part: WordPart, plainText: RegExp): boolean {
  switch (part.type) {
    case "DoubleQuoted":
      return part.parts.every((inner) => addPart(argument, inner, PLAIN_QUOTED_TEXT));
    case "Glob":
    case "BraceExpansion":
      argument.expands ??= "names";
      return PLAIN_PATTERN.test(part.text);
    case "SimpleExpansion":
    case "ParameterExpansion":
      argument.expands = "variable";
      return PLAIN_VARIABLE.test(part.text);
    case "Literal":
    case "SingleQuoted":
    case "AnsiCQuoted":
      if (!argument.expands) argument.text += part.value;
      return part.type === "SingleQuoted" || (part.type === "Literal" ? plainText : PLAIN_ANSI_QUOTE).test(part.text);
    default:
      return false;
  }
}

/** Undefined for a word that could run something or change a variable as it expands. */
export function toArgument(word: CommandArgument): Argument | undefined {
  if (word.type !== "Word" || OTHER_THAN_HOME.test(word.text)) return undefined;
  const { parts, text: source } = word;
  if (!parts) return PLAIN_TEXT.test(source) ? { text: word.value, source } : undefined;
  // PLAIN_TEXT lets a part end in `$`, which is sure to be text only at the end of the word.
  if (parts.some((part, at) => at < parts.length - 1 && part.type === "Literal" && part.text.endsWith("$"))) {
    return undefined;
  }
  const argument: Argument = { text: "", source };
  return parts.every((part) => addPart(argument, part, PLAIN_TEXT)) ? argument : undefined;
}
