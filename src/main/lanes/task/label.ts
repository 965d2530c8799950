import { type Exchange, TASK_SIZES, type TaskLabel } from "../../../common/guidance.js";
import { ownWords } from "../../../common/own-words.js";
import { countWords, toWords } from "../../../common/phrases.js";
import { fromVector } from "../../../common/rank.js";
import type { Model } from "../../runtime/embedder.js";
import { classify, suitsTheModel } from "./classify.js";
import { byKeyword, modelId, withModel } from "./generated/weights.js";
import { ASSENT, CONTINUATION, THANKS } from "./signals.js";

const MAX_FOLLOW_UP_WORDS = 8;
const MAX_OFFER_CHARS = 1500;

const OFFER = /[?？؟]|\b(I can|I could|if you|let me know)\b/i;

function larger(a: TaskLabel, b: TaskLabel): TaskLabel {
  return TASK_SIZES.indexOf(b.label) > TASK_SIZES.indexOf(a.label) ? b : a;
}

async function labelAlone(text: string, model?: Model): Promise<TaskLabel> {
  const isUsable = model?.id === modelId && suitsTheModel(text);
  // Slimming and recall ask for the same text, so the three share one encoding.
  const vector = isUsable ? await model.embedQuery(text).catch(() => undefined) : undefined;
  return vector ? classify(withModel, text, fromVector(vector)) : classify(byKeyword, text);
}

/** Sizes the work that `prompt` asks for. `history` holds the exchanges before it, oldest first. */
export async function labelTask(prompt: string, history: Exchange[] = [], model?: Model): Promise<TaskLabel> {
  const text = ownWords(prompt);
  if (text === "") return { label: "moderate", reason: "a skill, an attachment or a notice from Hermes" };
  const own = await labelAlone(text, model);
  const words = toWords(text);
  const last = history.at(-1);
  if (!last || countWords(words) > MAX_FOLLOW_UP_WORDS) return own;

  const lastTask = () => labelTask(last.prompt, history.slice(0, -1), model);
  if (CONTINUATION.opens(words) || CONTINUATION.opens(ASSENT.skip(words))) {
    const { label } = await lastTask();
    return own.label === "complex" ? own : { label, reason: `goes on with a ${label} task` };
  }
  const offer = last.reply.slice(-MAX_OFFER_CHARS);
  if (!ASSENT.opens(words) || THANKS.in(words) || !OFFER.test(offer)) return own;
  const accepted: TaskLabel = { label: "simple", reason: "accepts what the assistant proposed" };
  const { label } = [await labelAlone(offer), await lastTask(), own].reduce(larger, accepted);
  return { ...accepted, label };
}
