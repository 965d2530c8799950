import type { Exchange, TaskLabel, TaskSize } from "../../../common/guidance.js";
import { ownWords } from "../../../common/own-words.js";
import { countWords, toWords } from "../../../common/phrases.js";
import * as signals from "./signals.js";
import { COMPLEX_POINTS, MODERATE_POINTS, opensWithAction, weigh } from "./weigh.js";

const SIZES: TaskSize[] = ["trivial", "simple", "moderate", "complex"];
const MAX_FOLLOW_UP_WORDS = 8;
const MAX_FACT_WORDS = 10;
const MAX_ONE_STEP_WORDS = 12;
const MAX_OFFER_CHARS = 1500;

const OFFER = /[?？؟]|\b(I can|I could|if you|let me know)\b/i;

function larger(a: TaskLabel, b: TaskLabel): TaskLabel {
  return SIZES.indexOf(b.label) > SIZES.indexOf(a.label) ? b : a;
}

function isSmallTalk(words: string): boolean {
  const opening = signals.ASSENT.skip(words);
  if (opening !== " " && !signals.SOCIAL.opens(opening)) return false;
  const rest = countWords(signals.CHATTER.remove(signals.SOCIAL.remove(opening)));
  const isCourtesy = signals.THANKS_OR_SORRY.opens(opening) && !signals.WISH.in(words) && rest <= MAX_FACT_WORDS;
  return (rest <= 1 || isCourtesy) && !opensWithAction(signals.CHATTER.skip(signals.SOCIAL.skip(opening)));
}

function labelAlone(text: string): TaskLabel {
  const words = toWords(text);
  if (words === " " || isSmallTalk(words)) return { label: "trivial", reason: "small talk" };
  if (/\d/.test(words) && signals.ARITHMETIC.remove(words) === " ") return { label: "trivial", reason: "arithmetic" };

  const request = signals.LEAD_IN.skip(signals.SOCIAL.skip(words));
  const length = countWords(request);
  const isOneStep = (signals.ACTION.opens(request) || signals.LOOK_UP.opens(request)) && !request.includes(" and ");
  const signs = isOneStep && length <= MAX_ONE_STEP_WORDS ? [] : weigh(text);
  const points = signs.reduce((sum, [weight]) => sum + weight, 0);
  if (points >= MODERATE_POINTS) {
    return { label: points >= COMPLEX_POINTS ? "complex" : "moderate", reason: signs.map(([, why]) => why).join(", ") };
  }
  const isFact = signals.FACT_QUESTION.opens(request) || signals.FACT_WORDS.in(words);
  if (isFact && length <= MAX_FACT_WORDS && !signals.NEEDS_LOOKING.in(words)) {
    return { label: "trivial", reason: "a short question of fact" };
  }
  return { label: "simple", reason: "one step or one explanation" };
}

function labelAfter(prompt: string, last?: { label: TaskLabel; reply: string }): TaskLabel {
  const text = ownWords(prompt);
  if (text === "" && prompt.trim() !== "")
    return { label: "moderate", reason: "a skill, a file or a notice from Hermes" };
  const own = labelAlone(text);
  const words = toWords(text);
  if (!last || countWords(words) > MAX_FOLLOW_UP_WORDS) return own;

  if (signals.CONTINUATION.opens(words) || signals.CONTINUATION.opens(signals.ASSENT.skip(words))) {
    const { label } = last.label;
    return own.label === "complex" ? own : { label, reason: `goes on with a ${label} task` };
  }
  const offer = last.reply.slice(-MAX_OFFER_CHARS);
  if (!signals.ASSENT.opens(words) || signals.THANKS_OR_SORRY.in(words) || !OFFER.test(offer)) return own;
  const accepted: TaskLabel = { label: "simple", reason: "accepts what the assistant proposed" };
  const { label } = [labelAlone(offer), last.label, own].reduce(larger, accepted);
  return { ...accepted, label };
}

/** Sizes the work that `prompt` asks for. `history` holds the exchanges before it, oldest first. */
export function labelTask(prompt: string, history: Exchange[] = []): TaskLabel {
  let last: { label: TaskLabel; reply: string } | undefined;
  for (const exchange of history) last = { label: labelAfter(exchange.prompt, last), reply: exchange.reply };
  return labelAfter(prompt, last);
}
