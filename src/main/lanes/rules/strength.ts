import { countWords, Phrases } from "../../../common/phrases.js";
import { type Grammar, grammars } from "./grammar.js";

/** `standing` says that it lasts, `general` says "always" or "never", and `style` only names a manner of replying. */
export type Strength = "standing" | "general" | "style";

// Words of a remark on replies that are neither style nor grammar. With more, it is about some piece of work.
const MAX_STRAY_WORDS = 2;
const MAX_WORDS_TO_ADVERB = 5;

/** The instructions that come with one of these are for the thing made. */
export const COMMISSION =
  new Phrases(`(write|draft|compose|create|generate|make|build|design|implement|give me) (me )?(a|an|some|the|[0-9]+)
  act as|pretend|role ?play|imagine|you are (a|an)|lets play|escribe una?|écris une?|schreibe? eine?n?|напиши|写一`);
const PART_OF_A_PRODUCT = new Phrases(
  "the ([^ ]+ )?(sidebar|button|modal|screen|navbar|dropdown|dialog|tooltip|menu|banner|spinner)",
);
const IDIOM =
  new Phrases(`never ?mind|(dont|do not) (worry|forget|bother)|always (good|happy|glad|nice|a|the)|never (say never|give up)
  no (problem|worries)|long (time|story|day)|to be honest|be honest$|in short|以后再说|下次再说`);
const SMALL_WORDS =
  new Phrases(`a|an|the|of|to|in|on|at|with|for|me|my|your|you|i|is|are|so|too|way|much|many|bit|little|lot|all|any|very|everything
  fine|ok|should|like|into|get|straight|things|en|de|más|son|demasiado|los|las|plus|moi|trop|sont|les|des|auf|zu|sind|mehr|em|mais|muito|più|troppo|het
  по|на|po|bằng|باللغة|一点|点|了|一些|些`);
// These are as often said of a piece of work: "don't use that file any more".
const LOOSELY_STANDING = new Phrases(
  "any ?more|by default|in general|at all times|all the time|permanently|next time|(whenever|every time|each time) you|(in|for) future (versions|releases)",
);
const OCCASION = new Phrases("when|whenever|every time|each time|any ?time|after|before");
const ALLOWED = new Phrases("only( please| pls)?$|(are|is) (fine|ok|okay|allowed)");
const ABOUT_REPLIES = new Phrases("your ([^ ]+ )?(answers|replies|responses|messages)");
const FED_UP = new Phrases("stop(ped)?|quit|no more|enough");

function isOrder(words: string, grammar: Grammar): boolean {
  if (grammar.freeOrder) return grammar.verbs.in(words);
  return grammar.verbs.opens(grammar.leadIn.skip(words)) || grammar.verbs.opens(grammar.beforeVerb.skip(words));
}

function isGeneralOrder(words: string, grammar: Grammar): boolean {
  if (!grammar.always.in(words) || !isOrder(words, grammar) || PART_OF_A_PRODUCT.in(words)) return false;
  if (grammar.freeOrder) return true;
  const body = grammar.leadIn.skip(words);
  // Where the adverb comes before the verb, a later one describes the work: "make it always visible".
  if (grammar.adverbFirst) return grammar.always.opens(body);
  return grammar.always.in(`${body.split(" ", MAX_WORDS_TO_ADVERB + 1).join(" ")} `);
}

function isStyleRequest(words: string, grammar: Grammar): boolean {
  const others = grammar.style.remove(words);
  if (others === words || grammar.work.in(grammar.replies.remove(grammar.filler.skip(others)))) return false;
  const stray = countWords(SMALL_WORDS.remove(grammar.framing.remove(others)));
  if (stray > MAX_STRAY_WORDS) return false;
  if (grammar.replies.in(words)) return true;
  if (grammar.freeOrder) return grammar.manner.in(words);
  const body = grammar.leadIn.skip(words);
  // The other languages' lists of small words are too short to account for every word.
  const allowance = grammar.locale === "en" ? 0 : 1;
  if (grammar.manner.opens(body)) return stray <= allowance;
  if (grammar.not.opens(body)) return stray <= (grammar.manner.opens(grammar.not.skip(body)) ? 1 : 0);
  return stray === 0 && ALLOWED.in(words);
}

function isStandingOrder(clause: string, rest: string, grammar: Grammar): boolean {
  const body = grammar.leadIn.skip(rest);
  if (grammar.habits.opens(body) || grammar.habits.opens(rest)) return true;
  const opening = grammar.standing.opens(rest) ? rest : grammar.filler.skip(rest);
  const isDirective = (words: string) => isOrder(words, grammar) || grammar.not.opens(grammar.leadIn.skip(words));
  if (grammar.standing.opens(opening)) {
    if (OCCASION.opens(opening))
      return isDirective(rest.slice(clause.length - 1)) || / (always|never|please|dont) /.test(clause);
    return isDirective(rest) || rest.endsWith(" please ") || (grammar.style.in(body) && !grammar.work.in(body));
  }
  if (!isDirective(rest) || COMMISSION.in(clause)) return false;
  if (ABOUT_REPLIES.in(clause)) return true;
  const unqualified = LOOSELY_STANDING.remove(clause);
  if (grammar.standing.in(unqualified)) return true;
  return grammar.standing.in(clause) && !grammar.work.in(unqualified);
}

/** How surely a clause gives a rule, if it does. `rest` is the clause with all that follows it in its sentence. */
export function strengthOf(clause: string, rest: string): Strength | undefined {
  if (IDIOM.opens(clause)) return undefined;
  for (const grammar of grammars()) {
    if (!grammar.cues.in(rest)) continue;
    if (isStandingOrder(clause, rest, grammar)) return "standing";
    if (isGeneralOrder(rest, grammar)) return "general";
    if (isStyleRequest(clause, grammar)) return grammar.replies.in(clause) || FED_UP.in(clause) ? "standing" : "style";
  }
  return undefined;
}
