import { countWords, toWords } from "../../../common/phrases.js";
import * as signals from "./signals.js";

export const MODERATE_POINTS = 1;
export const COMPLEX_POINTS = 3;

const CLAUSE_BREAK = /[.;!?:,]\s|[\n，、。；]| (?=and |then )/;
const QUOTATION = /"[^"\n]*"|“[^“”\n]*”|(?<!\w)'[^'\n]*'(?!\w)/g;
const FAILURE_REPORT = /^Traceback |^\s+at .*:\d+|\bpanicked at\b|^\w+(Error|Exception): /m;

export function opensWithAction(words: string): boolean {
  const body = signals.LEAD_IN.skip(words);
  return [signals.STEP, signals.ACTION, signals.CHANGE, signals.EFFORT_VERB, signals.UNDERTAKING].some((verbs) =>
    verbs.opens(body),
  );
}

/** The request, without the quotations and the pasted material that it is about. */
function instructionOf(text: string): string {
  const unquoted = text.replace(/```[\s\S]*?(```|$)/g, "\n").replace(QUOTATION, "_");
  const material = [...unquoted.matchAll(/:\s/g)].find(
    ({ index }) => !opensWithAction(toWords(unquoted.slice(index, index + 60))),
  );
  const before = unquoted.slice(0, material?.index);
  // A label such as "Task:" comes before the request.
  return countWords(toWords(before)) < 2 ? unquoted : before;
}

/** Each sign that a request takes more than one step, with its weight. */
export function weigh(text: string): [points: number, reason: string][] {
  const instruction = instructionOf(text);
  const words = toWords(instruction);
  const clauses = instruction.split(CLAUSE_BREAK).map(toWords);
  const steps = clauses.filter(opensWithAction).length;
  const efforts = signals.EFFORT_VERB.all(words).length + signals.EFFORT.all(words).length;
  // "What is a migration?" names a large thing without asking for it.
  const orders = !signals.ASKS_ABOUT.opens(words);
  const found: [number, string][] = [];

  if (orders && signals.UNDERTAKING.in(words)) found.push([3, "a migration, redesign, audit or the like"]);
  else if (orders && signals.MAKES_LARGE_THING.in(words)) found.push([3, "making a whole system"]);
  else if (efforts > 0) found.push([efforts >= 3 ? 1.5 : 1, "work of several steps"]);
  else if (FAILURE_REPORT.test(text)) found.push([1, "a failure to trace"]);
  else if (
    clauses.some((clause) => signals.CHANGE.opens(signals.LEAD_IN.skip(clause))) &&
    !signals.SMALL_THING.in(words)
  ) {
    found.push([1, "a change to make"]);
  }
  const isWork = found.length > 0;
  if (steps >= 2)
    found.push([steps >= 5 ? 2 : steps === 4 || (steps === 3 && efforts >= 3) ? 1.5 : 1, `${steps} things to do`]);

  const breadth = signals.WHOLE_PROJECT.in(words) ? 2 : Math.min(2, signals.BREADTH.all(words).length);
  if (breadth > 0 && (isWork || steps > 0)) found.push([isWork ? breadth : 1, "a broad scope"]);
  if (isWork && breadth > 0 && steps < 2 && clauses.length >= 4) found.push([1, "many requirements"]);
  if (countWords(toWords(text)) > 100) found.push([isWork ? 0.5 : 1, "a long brief"]);
  return found;
}
