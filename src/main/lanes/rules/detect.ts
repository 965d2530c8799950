import { MAX_RULE_CHARS } from "../../../common/guidance.js";
import { countWords, Phrases, toWords } from "../../../common/phrases.js";
import { grammars } from "./grammar.js";
import { type Sentence, spokenSentences } from "./sentences.js";
import { COMMISSION, type Strength, strengthOf } from "./strength.js";

const MAX_SENTENCES = 60;
const MAX_CLAUSES = 8;
// In a longer message, "always" and "never" belong to a specification or to pasted text.
const MAX_CHAT_WORDS = 120;
// A longer clause is no aside, whatever its form.
const MAX_ASIDE_WORDS = 14;

const CLAUSE_BREAK = /[,;:，；：、]\s*| [-–—] |—| (?=(?:and|but) )/g;
const QUESTION = /[?？؟]\s*$|(?:吗|呢|ですか|ますか|까요)[。.]?\s*$/;
const POLITE_REQUEST =
  new Phrases(`(can|could|would|will) (you|u|we)|please|puedes|podrías|(peux|pourrais) tu|(pouvez|pourriez) vous
  (kannst|könntest) du|pode|puoi|potresti|можешь|能不能|可以`);
const COMPLAINT = new Phrases("why (are|is) your|why (do|must|are) you");
const REQUEST = new Phrases(
  "what|whats|how|why|who|where|which|help|compare|solve|calculate|find|compose|rephrase|draw|teach|outline",
);
const ABOUT_MANNER = new Phrases("use them$|do it$|give me the answer$|answer the question$");
const CONDITION = new Phrases(
  "if|when|whenever|before|after|unless|for|in|on|while|si|cuando|quand|wenn|se|quando|если|когда",
);
const BACK_REFERENCE = new Phrases("that|them|those|it");
const CONJUNCTION = new Phrases("and|but");
const REPORT =
  new Phrases(`(?<!(i|ive|already|just) )(says?|said|told|tells|wrote|writes|states|reads|insists|recommends)|according to|quote|motto|saying goes
  dice|dijo|dit|sagt|sagte|diz|disse|говорит|сказала?|他说|她说|写着`);

interface Reading {
  rules: { text: string; strength: Strength }[];
  /** The sentence asks for something other than a rule. */
  asksForWork: boolean;
}

function asksForWork(words: string): boolean {
  if (ABOUT_MANNER.in(words)) return false;
  if (countWords(words) > MAX_ASIDE_WORDS || REQUEST.opens(grammars()[0].filler.skip(words))) return true;
  return grammars().some((grammar) => !grammar.freeOrder && grammar.verbs.opens(grammar.filler.skip(words)));
}

function hasStyle(text: string): boolean {
  const words = toWords(text);
  return grammars().some((grammar) => grammar.style.in(words));
}

function tidy(text: string): string {
  return text
    .replace(/\s+/g, " ")
    .trim()
    .replace(/^(and|but|so) |[,;，、]$/gi, "");
}

function read({ text, masked }: Sentence): Reading {
  const whole = toWords(masked);
  if (QUESTION.test(masked) && !POLITE_REQUEST.in(whole)) return { rules: [], asksForWork: !COMPLAINT.opens(whole) };
  if (text.length > MAX_RULE_CHARS || grammars().some(({ once }) => once.in(whole)))
    return { rules: [], asksForWork: true };

  const breaks = [...masked.matchAll(CLAUSE_BREAK)].map((found) => found.index + found[0].length);
  const starts = [0, ...breaks].slice(0, MAX_CLAUSES);
  const found: { start: number; strength: Strength }[] = [];
  let hasWork = false;
  for (const [position, start] of starts.entries()) {
    const clause = toWords(masked.slice(start, starts[position + 1]));
    const strength = strengthOf(clause, toWords(masked.slice(start)));
    const last = found.at(-1);
    if (!strength) {
      if (REPORT.in(clause) && !last) break;
      if (!last || last.strength === "style") hasWork ||= asksForWork(clause);
    } else if (last) {
      // "No emoji and be brief" is two rules, so that each can be replaced alone.
      const isContrast = clause.startsWith(" not ");
      if (!isContrast && hasStyle(masked.slice(last.start, start)) && hasStyle(clause))
        found.push({ start, strength: last.strength });
    } else if (strength === "standing" || !(hasWork || (position > 0 && CONJUNCTION.opens(clause)))) {
      // After "and", a verb has the subject of the clause before: "I rise early and never skip breakfast".
      found.push({ start: !hasWork && (CONDITION.opens(whole) || BACK_REFERENCE.in(clause)) ? 0 : start, strength });
    }
  }
  const rules = found.map(({ start, strength }, position) => ({
    text: tidy(text.slice(start, found[position + 1]?.start)),
    strength,
  }));
  return { rules, asksForWork: hasWork };
}

/** The standing instructions that a user's message gives the assistant, in the user's words. */
export function detectRules(message: string): string[] {
  const { sentences, hasMaterial } = spokenSentences(message);
  const readings = sentences.slice(0, MAX_SENTENCES).map(read);
  const rules = readings.flatMap((reading) => reading.rules);
  if (rules.length === 0) return [];

  const words = toWords(sentences.map((sentence) => sentence.masked).join(" "));
  const withWork = hasMaterial || readings.some((reading) => reading.asksForWork);
  const lasts: Record<Strength, boolean> = {
    standing: true,
    general: !(withWork && COMMISSION.in(words)) && countWords(words) <= MAX_CHAT_WORDS,
    style: !withWork,
  };
  return rules.filter((rule) => lasts[rule.strength]).map((rule) => rule.text);
}
