import { countWords, toWords } from "../../../common/phrases.js";

const MESSAGES_IN_A_WINDOW = 20;

interface Trait {
  hint: string;
  /** The share of a window's messages that must show it. It lapses below half of that. */
  share: number;
  shownBy(message: string, words: number): boolean;
}

const TRAITS: Record<string, Trait> = {
  terse: {
    hint: "Writes short messages, and may prefer short replies.",
    share: 0.8,
    shownBy: (_, words) => words <= 8,
  },
  thorough: {
    hint: "Writes at length, and may prefer detailed replies.",
    share: 0.7,
    shownBy: (_, words) => words > 60,
  },
  emoji: { hint: "Often uses emoji.", share: 0.4, shownBy: (message) => /\p{Emoji_Presentation}/u.test(message) },
  lists: {
    hint: "Often writes in bullet points.",
    share: 0.4,
    shownBy: (message) => /^[-*•] .*\n[-*•] /m.test(message),
  },
};

/** Counts for the current window of a user's messages. */
export interface StyleTally {
  messages: number;
  counts: Record<string, number>;
  /** Traits noted before. One is not noted twice, so a hint that the user removed stays away. */
  noted: string[];
}

export interface Observation {
  tally: StyleTally;
  /** Hints that the window just ended has shown, and those that it no longer bears out. */
  shown: string[];
  lapsed: string[];
}

export function observe(message: string, before: StyleTally = { messages: 0, counts: {}, noted: [] }): Observation {
  const words = countWords(toWords(message));
  const traits = Object.entries(TRAITS).map(([name, { hint, share, shownBy }]) => {
    const count = (before.counts[name] ?? 0) + Number(shownBy(message, words));
    const was = before.noted.includes(name);
    return { name, hint, count, was, holds: count >= MESSAGES_IN_A_WINDOW * (was ? share / 2 : share) };
  });
  if (before.messages + 1 < MESSAGES_IN_A_WINDOW) {
    const counts = Object.fromEntries(traits.map(({ name, count }) => [name, count]));
    return { tally: { ...before, messages: before.messages + 1, counts }, shown: [], lapsed: [] };
  }
  return {
    tally: { messages: 0, counts: {}, noted: traits.filter(({ holds }) => holds).map(({ name }) => name) },
    shown: traits.filter(({ was, holds }) => holds && !was).map(({ hint }) => hint),
    lapsed: traits.filter(({ was, holds }) => was && !holds).map(({ hint }) => hint),
  };
}
