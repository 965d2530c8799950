import { Phrases, toWords } from "../../../common/phrases.js";

const CODE_BLOCK = /(```|~~~)[\s\S]*?(\1|$)|<([a-z][\w-]*)[^<>\n]{0,200}>[\s\S]*?<\/\3>|"""[\s\S]*?("""|$)/gi;
const QUOTED_LINE = /^(\s*>|\t| {4}).*$/gm;
const QUOTE =
  /"[^"]*"|“[^“”]*”|„[^„“”]*[“”]|«[^«»]*»|「[^「」]*」|『[^『』]*』|‘[^‘’]*’(?!\p{L})|`[^`\n]*`|(?<![\p{L}\p{N}])'[^'\n]*'(?![\p{L}\p{N}])/gu;
const SENTENCE = /[^\n]+?(?:[.!?]+(?=\s|$)|[。！？।؟]+|$)/gm;
const LIST_MARK = /^\s*([-*•]|\d{1,2}[.)])\s+/gm;
// After these, a colon brings the user's own instruction. After anything else it brings material to work on.
const OWN_LEAD_IN =
  new Phrases(`rules?|preferences?|remember|note|reminder|feedback|important|ps|btw|also|please|one (more )?thing|request
  from now on|going forward|in (the )?future|for (the )?future( reference)?|reglas?|règles?|regeln?|правило|запомни|记住|规则`);
const MAX_LEAD_IN_CHARS = 40;
const MATERIAL_FOLLOWS =
  new Phrases(`(translate|proofread|summari.e|rewrite|rephrase|review|check|edit|read|analy.e) (this|these|the following|the text)
  (here is|heres|here are|below is) (the|a|an|what|my)|forwarded message|dear ~ [^ ]+$|(wrote|said|says|reads)$`);

export interface Sentence {
  text: string;
  /** `text` with each quotation blanked out, at the same length. */
  masked: string;
}

function startOfMaterial(masked: string): number {
  for (const { index } of masked.matchAll(/:(?=\s)|：|(?<=\p{Script=Han}):|\n/gu)) {
    const line = masked.slice(masked.lastIndexOf("\n", index - 1) + 1, index);
    if (masked[index] === "\n") {
      if (MATERIAL_FOLLOWS.in(toWords(line))) return index;
      continue;
    }
    const leadIn = line.split(/[.!?。]\s*/).at(-1) ?? "";
    const words = toWords(leadIn);
    const isOwn = leadIn.length <= MAX_LEAD_IN_CHARS && OWN_LEAD_IN.in(words) && !MATERIAL_FOLLOWS.in(words);
    if (!isOwn) return index;
  }
  return masked.length;
}

/** Parts the sentences in which the user speaks to the assistant from code, quoted lines and pasted material. */
export function spokenSentences(message: string): { sentences: Sentence[]; hasMaterial: boolean } {
  const unquoted = message.replace(CODE_BLOCK, "\n").replace(QUOTED_LINE, "");
  const text = unquoted.replace(LIST_MARK, "");
  const masked = text.replace(QUOTE, (quote) => "_".repeat(quote.length));
  const end = startOfMaterial(masked);
  const sentences = [...masked.slice(0, end).matchAll(SENTENCE)].map(({ 0: sentence, index }) => ({
    text: text.slice(index, index + sentence.length),
    masked: sentence,
  }));
  return { sentences, hasMaterial: unquoted !== message || end < masked.length };
}
