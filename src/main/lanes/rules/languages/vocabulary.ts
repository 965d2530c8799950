/** Aspects of the assistant's replies. A user has one rule on each. */
type Topic = "length" | "emoji" | "lists" | "tables" | "markdown" | "tone" | "apologies" | "repetition";

/** One language's words, as lists for `Phrases`. */
export interface Vocabulary {
  locale: string;
  /** The verb of an order need not come first. */
  freeOrder?: true;
  /** "Always" comes before the verb of an order. */
  adverbFirst?: true;
  /** Politeness and small words, which say nothing of the subject. */
  filler: string;
  /** "From now on". */
  standing: string;
  /** "Always" and "never". */
  always: string;
  /** "Do not", "no", "stop" and "never". */
  not: string;
  /** "This time". */
  once: string;
  /** Words that point at a piece of work. */
  work: string;
  /** Orders that can be about the assistant's manner: answer, be, use. */
  manner: string;
  /** Other orders. */
  orders: string;
  /** "Your answers". */
  replies: string;
  /** Openings that make a rule by themselves, such as "call me". */
  habits: string;
  topics: Partial<Record<Topic | "other", string>>;
}
