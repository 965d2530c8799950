import type { LoggedDecision, UsagePeriod } from "./delivery.js";
import type { Rule } from "./guidance.js";
import type { Memory } from "./memory.js";
import type { Decision } from "./slim.js";
import type { LaneLatency, Trace } from "./trace.js";

export const RANGES = ["10m", "1h", "24h", "7d", "30d"] as const;
export type Range = (typeof RANGES)[number];

export const TOOL_MOVES = ["pin", "unpin", "block", "unblock"] as const;
export type ToolMove = (typeof TOOL_MOVES)[number];

export interface CostedUsage extends UsagePeriod {
  /** The prompts' cost in uncached tokens, for a model with no known price. An estimate. */
  weightedTokens: number;
}

export interface Figures {
  /** The start of each period, oldest first. */
  periods: number[];
  usage: CostedUsage[];
  latency: LaneLatency[];
  /** Over the whole range. */
  total: { usage: CostedUsage | null; latency: LaneLatency[] };
}

export interface ToolRow {
  name: string;
  toolset: string;
  tokens: number;
  summary: string;
  standing: "always" | "ranked" | "excluded";
}

export interface MovedTool {
  tool: string;
  entry: string;
  /** Null while the entry point's tools are unknown, so that the name could not be checked. */
  standing: ToolRow["standing"] | null;
  diff: string;
}

const STANDING_WORDS = { always: "always listed", ranked: "listed when it ranks", excluded: "blocked" };

export function describeStanding({ tool, entry, standing }: MovedTool): string {
  if (standing) return `In new conversations on ${entry}, ${tool} is ${STANDING_WORDS[standing]}.`;
  return `The name ${tool} was not checked: no such tool has been seen on ${entry}.`;
}

export interface Backup {
  at: number;
  /** What was done after the copy was made. */
  label: string;
  file: string;
}

export interface Advice {
  dryRun: boolean;
  entries: { entry: string; conversations: number; wouldSaveTokens: number }[];
  /** The conversations that an entry point needs before it gets advice. */
  neededConversations: number;
  reasons: string[];
  diff: string;
  /** Names this advice, so that what is applied is what was shown. */
  id: string;
  /** The change that a rollback would undo. */
  undoable: Backup | null;
}

export function describeNoAdvice({ entries, neededConversations }: Advice): string {
  return entries.some(({ conversations }) => conversations >= neededConversations)
    ? "The settings fit this use. There is nothing to change."
    : `Advice needs ${neededConversations} conversations from one entry point.`;
}

export interface Applied {
  diff: string;
  /** Null if there was nothing to change. */
  backup: Backup | null;
}

export interface RolledBack {
  undone: Backup;
  diff: string;
  /** Keys that were edited again since, and so were left alone. */
  kept: string[];
}

export function describeBackup({ backup }: Applied): string {
  return backup
    ? `The change holds for new conversations. The backup is ${backup.file}`
    : "There is nothing to change.";
}

export function describeRollback({ undone, kept }: RolledBack): string {
  return `Undid ${undone.label}.${kept.length > 0 ? ` Edited since, and kept: ${kept.join(", ")}` : ""}`;
}

export interface Health {
  sidecarFault: string | null;
  lanes: { name: string; state: "on" | "off" | "fault"; reason: string | null }[];
}

type Nothing = Record<string, never>;

/** What the page may ask of the engine. */
export interface Actions {
  figures(args: { range: Range }): Figures;
  entries(args: Nothing): string[];
  decisions(args: { entry: string }): LoggedDecision[];
  tools(args: { entry: string }): ToolRow[];
  tryPrompt(args: { entry: string; prompt: string }): Decision;
  moveTool(args: { entry: string; tool: string; move: ToolMove }): MovedTool;
  advice(args: Nothing): Advice;
  startDryRun(args: Nothing): Applied;
  applyAdvice(args: { id: string }): Applied;
  rollBack(args: Nothing): RolledBack;
  scopes(args: Nothing): { scope: string; size: number }[];
  memories(args: { query: string; scope?: string; offset: number; limit: number }): {
    memories: Memory[];
    total: number;
  };
  forgetMemory(args: { key: string }): Memory[];
  rules(args: Nothing): Rule[];
  forgetRule(args: { id: string }): Rule;
  traces(args: { limit: number }): Trace[];
}
