import { ends } from "../../../common/clip.js";
import { isMostlyLatin } from "../../../common/latin-script.js";
import type { EarlierExchange } from "../../../common/memory.js";
import type { QueryText, Question } from "../../../common/memory-index.js";
import { fromVector } from "../../../common/rank.js";
import { dot } from "../../../common/vector-math.js";
import type { Model } from "../../runtime/embedder.js";

const MAX_KEYWORD_CHARS = 4000;
/** About what the model reads of a text. */
const MAX_ENCODED_CHARS = 600;
const MAX_EARLIER_CHARS = 160;
const MAX_FOLLOW_UP_CHARS = 80;
const MAX_FRAGMENT_CHARS = 32;

const REFERS_BACK = new RegExp(
  String.raw`^\W*(and|also|but|so|then|what about|how about|yes|yeah|yep|sure|why\W*$|go (on|ahead)|continue)\b` +
    String.raw`|\b(it|its|that|those|there|he|him|his|she|her|they|them|their|same|more|another|again|else|which one)\b`,
  "i",
);
const SAME_IN_TWO_SCRIPTS = ["The cat is asleep", "Кошка спит"] as const;

/** To a model that knows only English, any two texts in another script look alike. */
async function canRead(model: Model, text: string): Promise<boolean> {
  if (isMostlyLatin(text)) return true;
  const [english, russian] = await Promise.all(SAME_IN_TWO_SCRIPTS.map((probe) => model.embedQuery(probe)));
  return english !== undefined && russian !== undefined && dot(fromVector(english), fromVector(russian)) > 0.6;
}

async function encode(whole: string, model: Model | undefined): Promise<QueryText> {
  const text = ends(whole, MAX_KEYWORD_CHARS);
  const read = ends(whole, MAX_ENCODED_CHARS);
  try {
    return { text, encoding: model && (await canRead(model, read)) ? await model.encodeQuery(read) : undefined };
  } catch {
    // The model was lost or is busy, and words alone still rank.
    return { text };
  }
}

/** Only a short message leans on the exchange before it, so a change of subject starts clean. */
export async function toQuestion(prompt: string, before: EarlierExchange, model: Model | undefined): Promise<Question> {
  const refersBack = prompt.length <= MAX_FOLLOW_UP_CHARS && REFERS_BACK.test(prompt);
  const exchange = [before.previousPrompt, before.previousReply].map((text = "") => ends(text, MAX_EARLIER_CHARS));
  const earlierText = refersBack || prompt.length <= MAX_FRAGMENT_CHARS ? exchange.join("\n").trim() : "";
  const [message, earlier] = await Promise.all([encode(prompt, model), earlierText && encode(earlierText, model)]);
  return { message, earlier: earlier || undefined, refersBack };
}
