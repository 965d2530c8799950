import type { TracedCall, TurnReport, Uncertainty } from "../../../common/trace.js";

const MAX_REASONS = 20;

type Doubt = [weight: number, reason: string];

function doubtsOfCalls(calls: TracedCall[]): Doubt[] {
  const name = (call: TracedCall) => `${call.tool} ${call.target}`.trim();
  const lastSuccess = new Map(
    calls.flatMap((call, position) => (call.outcome === "ok" ? [[name(call), position]] : [])),
  );
  return calls.flatMap((call, position): Doubt[] => {
    const { outcome } = call;
    if (outcome === "ok") return [];
    const what = `${name(call)} ${outcome === "failed" ? outcome : `was ${outcome}`}`;
    if ((lastSuccess.get(name(call)) ?? -1) > position) return [[0.02, `${what}, then succeeded`]];
    return [[outcome === "truncated" ? 0.1 : 0.25, what]];
  });
}

/** Each doubt takes its share of the confidence that the others leave. The weights rank turns, and are no probabilities. */
export function uncertaintyOf(report: TurnReport, calls: TracedCall[], unseen: string[]): Uncertainty {
  const doubts: Doubt[] = [
    ...doubtsOfCalls(calls),
    ...unseen.map((text): Doubt => [0.3, `The answer names ${text}, which no call saw`]),
    ...report.skipped.map((part): Doubt => [0.1, `The turn went without its ${part}`]),
  ];
  const { memories, end } = report;
  if (memories.length > 0 && memories.every((memory) => memory.weak)) doubts.push([0.15, "Recall was weak"]);
  if (end !== "completed") doubts.push([0.5, end === "failed" ? "The turn failed" : "The turn was interrupted"]);

  const score = Number((1 - doubts.reduce((left, [weight]) => left * (1 - weight), 1)).toFixed(2));
  const all = [...new Set(doubts.sort(([a], [b]) => b - a).map(([, reason]) => reason))];
  const reasons = all.length > MAX_REASONS ? [...all.slice(0, MAX_REASONS), `${all.length - MAX_REASONS} more`] : all;
  return { score, level: score < 0.25 ? "low" : score < 0.55 ? "medium" : "high", reasons };
}
