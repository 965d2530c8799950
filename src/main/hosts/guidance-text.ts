import type { Rule } from "../../common/guidance.js";
import type { Trace, TracedCall } from "../../common/trace.js";

function minute(at: number): string {
  return `${new Date(at).toISOString().slice(0, 16).replace("T", " ")} UTC`;
}

export function describeRule({ id, text, source, platform, createdAt }: Rule): string {
  return `${id}  ${text}  (${source}${platform && ` on ${platform}`}, ${minute(createdAt)})`;
}

export function describeAdded({ rule, replaced }: { rule: Rule; replaced: Rule[] }): string {
  return [`Added ${describeRule(rule)}`, ...replaced.map((old) => `Removed ${describeRule(old)}`)].join("\n");
}

function describeCall({ tool, target, lane, startMs, ms, outcome, nested }: TracedCall): string {
  const time = ms === null ? "untimed" : `${ms.toFixed(1)} ms`;
  return `${nested ? "  " : ""}+${Math.round(startMs)} ms  ${`${tool} ${target}`.trim()}  (${lane}, ${time}, ${outcome})`;
}

/** `maxLines` bounds each list. */
export function describeTrace(trace: Trace, maxLines = Number.POSITIVE_INFINITY): string {
  const { task, uncertainty } = trace;
  const list = (heading: string, lines: string[], unlisted = 0) => {
    const more = unlisted + Math.max(0, lines.length - maxLines);
    return [heading, ...lines.slice(0, maxLines), ...(more > 0 ? [`and ${more} more`] : [])].join("\n  ");
  };
  const part = (name: string, lines: string[], unlisted = 0) =>
    lines.length > 0 ? [list(`${name}:`, lines, unlisted)] : [];
  return [
    `Turn of ${minute(trace.startedAt)} on ${trace.platform}: ${trace.end} in ${(trace.ms / 1000).toFixed(1)} s`,
    ...(task ? [`Task: ${task.label} (${task.reason})`] : []),
    ...part(
      "Rules",
      trace.rules.map(({ text }) => text),
    ),
    ...part(
      "Memories",
      trace.memories.map(({ text, score }) => `${text}  (${score.toFixed(2)})`),
    ),
    ...part("Calls", trace.calls.map(describeCall), trace.untracedCalls),
    ...part("Files", trace.files),
    ...part("URLs", trace.urls),
    list(`Uncertainty: ${uncertainty.level} (${uncertainty.score.toFixed(2)})`, uncertainty.reasons),
  ].join("\n");
}
