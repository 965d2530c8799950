import { TASK_SIZES, type TaskLabel } from "../../../common/guidance.js";
import { featuresOf, mayBeComplex } from "./features.js";

const MAX_EMBEDDED_CHARS = 400;
const MAX_REASONS = 3;
const MIN_REASON_WEIGHT = 0.3;

/** A linear classifier. Each row holds one weight for each of `TASK_SIZES`. */
export interface Head {
  features: Record<string, number[]>;
  /** One row for each component of the message's embedding. */
  components: number[][];
}

const PLAIN_REASONS = {
  trivial: "nothing to work on",
  simple: "one step or one explanation",
  moderate: "reads as work of a few steps",
  complex: "reads as a whole project",
};

/** The embedding model reads a sentence or two of English. Unaccented Latin letters are the nearest cheap test. */
export function suitsTheModel(text: string): boolean {
  return text.length <= MAX_EMBEDDED_CHARS && !/(?![a-z])\p{L}/iu.test(text);
}

export function scoresOf(head: Head, features: string[], embedding: ArrayLike<number> = []): number[] {
  return TASK_SIZES.map(
    (_, size) =>
      features.reduce((sum, name) => sum + (head.features[name]?.[size] ?? 0), 0) +
      head.components.reduce((sum, row, position) => sum + (row[size] ?? 0) * (embedding[position] ?? 0), 0),
  );
}

/** Labels one message without its context. The reason names the signs that spoke most for the label. */
export function classify(head: Head, text: string, embedding?: ArrayLike<number>): TaskLabel {
  const features = featuresOf(text);
  const scores = scoresOf(head, features, embedding);
  if (!mayBeComplex(features)) scores.pop();
  const size = scores.indexOf(Math.max(...scores));
  const label = TASK_SIZES[size] ?? "simple";
  const weight = (name: string) => head.features[name]?.[size] ?? 0;
  const reasons = features.filter((name) => /^[a-z]/.test(name) && weight(name) >= MIN_REASON_WEIGHT);
  return {
    label,
    reason:
      reasons
        .sort((a, b) => weight(b) - weight(a))
        .slice(0, MAX_REASONS)
        .join("; ") || PLAIN_REASONS[label],
  };
}
