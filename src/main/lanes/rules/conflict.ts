import { stemmer } from "stemmer";
import { countWords, Phrases, toWords } from "../../../common/phrases.js";
import { RecentMap } from "../../../common/recent-map.js";
import { type Grammar, grammars } from "./grammar.js";
import { CHOICES } from "./languages/english.js";

const SAME_SUBJECT_OVERLAP = 0.6;
// With more, a rule that names a topic is about a narrower case than replies in general.
const MAX_WORDS_BESIDE_A_TOPIC = 2;
const MAX_KEPT_STANCES = 1024;

const FAMILIES = CHOICES.map((list) => new Phrases(list));
const NAME = new Phrases(
  `call(ing)? me|address me|refer to me|llámame|me llames|appelle[z]? moi|nenne? mich|me chame|chiamami|(зови|называй) меня|叫我|と呼んで`,
);
// A style rule about one of these is apart from a rule on the same aspect of replies.
const ARTEFACT = new Phrases(
  "commits?|comments?|code|docs|documentation|docstrings?|emails?|tweets?|posts?|titles?|names|tests|prs?|pull requests?|logs?|production|databases?|sql",
);
const OCCASION = new Phrases("(when|whenever|if) (you|i) (?!(answer|reply|respond|talk|speak|write in))[^ ]+");
const CONTRAST = /\b(instead of|rather than|over|not)\b.*/i;
const LINKS =
  new Phrases(`a|an|the|of|to|in|on|at|for|with|me|my|i|we|you|your|it|is|are|that|when|before|after|first|ever|any|all|now|here|fine|allowed
  units|system|time|format|spelling|english|el|la|los|las|le|les|der|die|das`);

/** What a rule is about, and what it asks for. */
interface Stance {
  /** The aspect of replies that it governs, on which a user has one rule. */
  topic?: string;
  subject: Set<string>;
  choice?: string;
  forbids: boolean;
}

/** The language that accounts for most of the words. */
function grammarOf(words: string): Grammar {
  const rest = (grammar: Grammar) => grammar.style.remove(grammar.framing.remove(words)).length;
  return grammars().reduce((best, grammar) => (rest(grammar) < rest(best) ? grammar : best));
}

function stems(words: string[]): Set<string> {
  return new Set(words.filter(Boolean).map(stemmer));
}

function readStance(text: string): Stance {
  const words = toWords(text);
  const grammar = grammarOf(words);
  if (NAME.in(words))
    return { topic: "name", subject: new Set(), forbids: grammar.not.in(words), choice: words.split(" ").at(-2) };

  // "Use pnpm, not npm" asks for pnpm.
  const affirmed = grammar.not.opens(grammar.leadIn.skip(words)) ? words : toWords(text.replace(CONTRAST, ""));
  const forbids = grammar.not.in(affirmed);
  const family = FAMILIES.findIndex((choices) => choices.in(affirmed));
  const choices = FAMILIES[family];
  const topic = grammar.topics.find(({ name, phrases }) => name !== "other" && phrases.in(words))?.name;
  const contentOf = (part: string) => LINKS.remove(grammar.framing.remove(part));
  const firstClause = toWords(text.split(/[,;，]/).find((clause) => grammar.style.in(toWords(clause))) ?? text);
  const besidesStyle = contentOf(ARTEFACT.remove(grammar.style.remove(firstClause)));
  if (topic && !choices && !OCCASION.in(words) && countWords(besidesStyle) <= MAX_WORDS_BESIDE_A_TOPIC) {
    return { topic, subject: stems(ARTEFACT.all(words)), forbids };
  }
  const content = contentOf(choices?.remove(affirmed) ?? affirmed).split(" ");
  return { subject: stems([...content, choices ? `#${family}` : ""]), forbids, choice: choices?.all(affirmed)[0] };
}

// Each new rule is held against all of its scope's, so without this an import would read each of them for each.
const stances = new RecentMap<string, Stance>(MAX_KEPT_STANCES);

function stanceOf(text: string): Stance {
  const stance = stances.get(text) ?? readStance(text);
  stances.set(text, stance);
  return stance;
}

function overlap(a: Set<string>, b: Set<string>): number {
  const all = new Set([...a, ...b]).size;
  return all === 0 ? 1 : (a.size + b.size - all) / all;
}

/** Gives a test of whether an older rule is the opposite of `text`, or says the same in other words. */
export function supersededBy(text: string): (older: string) => boolean {
  const newer = stanceOf(text);
  return (olderText) => {
    const older = stanceOf(olderText);
    if (older.topic !== newer.topic || (!newer.topic && newer.subject.size === 0)) return false;
    const sameChoice = older.choice === newer.choice;
    // "Never use npm" and "always use pnpm" agree.
    if (!sameChoice && (older.forbids || newer.forbids)) return false;
    const share = overlap(older.subject, newer.subject);
    const opposed = !sameChoice || older.forbids !== newer.forbids;
    return share === 1 || (opposed && share > SAME_SUBJECT_OVERLAP);
  };
}
