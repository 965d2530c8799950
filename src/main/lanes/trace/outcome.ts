import type { CallOutcome, ReportedCall } from "../../../common/trace.js";

const CANCELLED = /^\[?Tool execution (cancelled|skipped)/;
const REFUSAL = /^(BLOCKED|Blocked|Refus)|\b(Access|Write|Edit approval|Command) denied\b/;
const CUT_MARK = /\[(OUTPUT )?TRUNCATED\b|\[\.\.\. [^\]\n]{0,40}truncated/;
const INTERRUPT_EXIT_CODE = 130;

/** The JSON object that Hermes's tools answer with. A hint may follow it. */
export function resultFields(result: string | null): Record<string, unknown> {
  if (!result?.startsWith("{")) return {};
  try {
    return JSON.parse(result.slice(0, result.lastIndexOf("}") + 1));
  } catch {
    return {};
  }
}

function allPagesFailed({ results }: Record<string, unknown>): boolean {
  return Array.isArray(results) && results.length > 0 && results.every((page) => page?.error);
}

export function outcomeOf({ tool, result, ms, spilled }: ReportedCall, fields: Record<string, unknown>): CallOutcome {
  if (result === null) return "failed";
  const { error, status, exit_code: exitCode } = fields;
  const message = typeof error === "string" ? error : "";
  if (CANCELLED.test(message || result) || status === "interrupted" || exitCode === INTERRUPT_EXIT_CODE)
    return "cancelled";
  if (status === "blocked" || status === "pending_approval" || REFUSAL.test(message)) return "blocked";

  // Hermes explains an exit code that is no failure, such as grep's for no match.
  const badExit = typeof exitCode === "number" && exitCode !== 0 && !fields.exit_code_meaning;
  const badStatus = status === "error" || status === "timeout" || fields.success === false;
  const badText = /^(Error\b|Tool '.*' does not exist)/.test(result);
  if (error || badExit || badStatus || badText || allPagesFailed(fields)) return ms === null ? "blocked" : "failed";

  // A file may hold the words of a mark, and these two tools say so in a field.
  const marked = tool !== "read_file" && tool !== "search_files" && CUT_MARK.test(result);
  return spilled || marked || fields.truncated === true || fields.stdout_truncated === true ? "truncated" : "ok";
}
