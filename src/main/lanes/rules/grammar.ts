import { Phrases, toWords } from "../../../common/phrases.js";
import { asian } from "./languages/asian.js";
import { english } from "./languages/english.js";
import { northern } from "./languages/northern.js";
import { romance } from "./languages/romance.js";
import type { Vocabulary } from "./languages/vocabulary.js";

const REPLY_LANGUAGES =
  "en es fr de pt it ro nl pl ru uk cs sv da no fi el hu tr ar he fa hi bn ur ta th vi id zh ja ko ca".split(" ");
const MORE_NAMES: Record<string, string[]> = { en: ["mandarin"], zh: ["汉语", "英文", "日文"] };

/** What `locale` calls each language, with room for an ending. */
function languageNames(locale: string): string {
  const names = new Intl.DisplayNames(locale, { type: "language" });
  const inflects = ["ru", "pl", "ro", "nl"].includes(locale);
  const forms = REPLY_LANGUAGES.map((code) => {
    const name = toWords(names.of(code) ?? code).trim();
    return inflects ? `${name.replace(/(ии|i|a)$/, "")}*` : locale === "ar" ? `ب?${name}` : name;
  });
  const all = [...forms, ...(MORE_NAMES[locale] ?? [])].join("|");
  // "I prefer Chinese" is about dinner.
  return locale === "en" ? `(?<=(in|speak|use|to|only|write|reply|answer|speaking) )(${all})|(${all})(?= only)` : all;
}

function compile(vocabulary: Vocabulary) {
  const { filler, standing, always, not, manner, orders } = vocabulary;
  const topics = Object.entries({ language: languageNames(vocabulary.locale), ...vocabulary.topics });
  const styles = topics.map(([, list]) => list);
  return {
    locale: vocabulary.locale,
    freeOrder: vocabulary.freeOrder,
    adverbFirst: vocabulary.adverbFirst,
    /** One of these is in every rule, so a sentence without any needs no closer look. */
    cues: new Phrases(standing, always, vocabulary.habits, vocabulary.replies, ...styles),
    filler: new Phrases(filler),
    leadIn: new Phrases(standing, filler),
    beforeVerb: new Phrases(standing, always, filler, not),
    standing: new Phrases(standing),
    always: new Phrases(always),
    not: new Phrases(not),
    once: new Phrases(vocabulary.once),
    work: new Phrases(vocabulary.work),
    manner: new Phrases(manner),
    verbs: new Phrases(manner, orders),
    replies: new Phrases(vocabulary.replies),
    habits: new Phrases(vocabulary.habits),
    style: new Phrases(...styles),
    topics: topics.map(([name, list]) => ({ name, phrases: new Phrases(list) })),
    /** All that says how a rule is meant, as against what it is about. */
    framing: new Phrases(standing, always, vocabulary.replies, filler, not, manner),
  };
}

export type Grammar = ReturnType<typeof compile>;

let compiled: [Grammar, ...Grammar[]] | undefined;

/** English comes first. */
export function grammars(): [Grammar, ...Grammar[]] {
  compiled ??= [compile(english), ...[...romance, ...northern, ...asian].map(compile)];
  return compiled;
}
