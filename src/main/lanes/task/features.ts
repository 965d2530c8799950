import { countWords, type Phrases, toWords } from "../../../common/phrases.js";
import * as signals from "./signals.js";

const CLAUSE_BREAK = /[.;!?:,]\s|[\n，、。；]|(?<=\p{Script=Han}),| (?=(?:and|then|y|et|und|e|и) )/u;
const QUOTATION = /"[^"\n]*"|“[^“”\n]*”|(?<!\w)'[^'\n]*'(?!\w)/g;
const FAILURE_REPORT = /^Traceback |^[ \t]+at .*:\d+|\bpanicked at\b|^\w+(Error|Exception): /m;
const VERBS = [signals.STEP, signals.ACTION, signals.CHANGE, signals.EFFORT_VERB, signals.UNDERTAKING, signals.MAKES];

const SIGNS_OF_SCALE = [
  "a migration, redesign, audit or the like",
  "making a whole system",
  "the whole project",
  "many requirements",
  "Steps 4",
];

function opensWithAction(words: string): boolean {
  const body = signals.LEAD_IN.skip(words);
  return VERBS.some((verbs) => verbs.opens(body));
}

/** The request, without the quotations and the pasted material that it is about. */
function instructionOf(text: string): string {
  // The gateway puts a voice message's transcript in quotation marks.
  const unquoted = text
    .replace(/^"([^"]*)"$/, "$1")
    .replace(/```[\s\S]*?(```|$)/g, "\n")
    .replace(QUOTATION, "_");
  const colon = unquoted.search(/:\s/);
  if (colon < 0) return unquoted;
  const [before, after] = [unquoted.slice(0, colon), unquoted.slice(colon + 1)];
  const isListOfParts = after.length < 200 && after.split(",").length > 2;
  // A label such as "Task:" comes before the request.
  const isLabel = countWords(toWords(before)) < 2;
  return isLabel || isListOfParts || opensWithAction(toWords(after.slice(0, 60))) ? unquoted : before;
}

/** The signs of a task's size that a message shows. Those that start with a small letter can be given as reasons. */
export function featuresOf(text: string): string[] {
  const instruction = instructionOf(text);
  const words = toWords(instruction);
  const clauses = instruction
    .split(CLAUSE_BREAK)
    .map(toWords)
    .filter((clause) => clause !== " ");
  const request = signals.LEAD_IN.skip(signals.SOCIAL.skip(words));
  const orders = (phrases: Phrases) => clauses.some((clause) => phrases.opens(signals.LEAD_IN.skip(clause)));
  const atLeast = (name: string, count: number, levels: number[]) =>
    levels.filter((level) => count >= level).map((level) => `${name} ${level}`);
  // "What is a migration?" names a large thing without asking for it.
  const asksAbout = signals.ASKS_ABOUT.opens(request);
  const steps = clauses.filter(opensWithAction).length;
  const efforts = signals.EFFORT_VERB.all(words).length + signals.EFFORT.all(words).length;

  const shown = {
    "small talk": signals.SOCIAL.in(words) && steps === 0 && !signals.WISH.in(words),
    "an acknowledgement": signals.ASSENT.opens(words) || words === " ",
    arithmetic: /\d/.test(words) && signals.ARITHMETIC.remove(words) === " ",
    "a question of fact":
      (signals.FACT_QUESTION.opens(request) || signals.FACT_WORDS.in(words)) && !signals.NEEDS_LOOKING.in(words),
    "a look-up": signals.LOOK_UP.opens(request),
    "one action": orders(signals.ACTION) && steps === 1,
    "a small thing": signals.SMALL_THING.in(words),
    "a change to make": orders(signals.CHANGE),
    "something to make": signals.MAKES.in(words) && !asksAbout,
    "work of several steps": signals.EFFORT_VERB.in(words),
    "code, a document or a fault to work on": signals.EFFORT.in(words) || FAILURE_REPORT.test(text),
    "several things to do": steps >= 2,
    "a migration, redesign, audit or the like": signals.UNDERTAKING.in(words) && !asksAbout,
    "making a whole system": signals.MAKES_LARGE_THING.in(words) && !asksAbout,
    "a broad scope": signals.BREADTH.in(words),
    "the whole project": signals.WHOLE_PROJECT.in(words),
    "many requirements": clauses.length >= 3 && signals.WITH_FEATURES.in(words) && signals.MAKES.in(words),
    Always: true,
    AsksAbout: asksAbout,
    Question: /[?？؟]/.test(instruction),
    Large: signals.LARGE.in(words),
    NeedsLooking: signals.NEEDS_LOOKING.in(words),
    Wish: signals.WISH.in(words),
    NoVerb: steps === 0,
  };
  return [
    ...Object.entries(shown).flatMap(([name, isShown]) => (isShown ? [name] : [])),
    ...atLeast("Words", countWords(request), [1, 3, 5, 7, 10, 14, 20]),
    ...atLeast("Clauses", clauses.length, [2, 3, 4]),
    ...atLeast("Steps", steps, [3, 4]),
    ...atLeast("Efforts", efforts, [2, 3]),
  ];
}

/** A long or chatty message has many weak signs, which must not add up to a plan that nobody needs. */
export function mayBeComplex(features: string[]): boolean {
  const isChatty = features.includes("Words 20") || features.includes("an acknowledgement");
  return !isChatty || features.some((name) => SIGNS_OF_SCALE.includes(name));
}
