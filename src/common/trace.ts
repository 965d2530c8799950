import type { TaskLabel } from "./guidance.js";

export type CallOutcome = "ok" | "truncated" | "failed" | "blocked" | "cancelled";

/** A memory or a rule that a turn relied on. A trace keeps no text of it, so that forgetting it is complete. */
export interface UsedItem {
  key: string;
  /** Hermes's redactor finds a secret in its text. */
  secret: boolean;
}

export interface UsedMemory extends UsedItem {
  score: number;
  weak: boolean;
}

/** What the start of a turn decided. */
export interface TurnGuidance {
  task: TaskLabel | null;
  rules: UsedItem[];
  memories: UsedMemory[];
  /** The parts that failed or ran out of time. */
  skipped: string[];
}

interface CallTiming {
  tool: string;
  lane: string;
  /** From the start of the turn. */
  startMs: number;
  /** Null for a call that Hermes answered without running a tool. */
  ms: number | null;
  /** Made by another call, such as a script's. */
  nested: boolean;
}

/** A tool call as the plugin saw it. */
export interface ReportedCall extends CallTiming {
  /** The arguments that say what it worked on, redacted. */
  args: Record<string, string[]>;
  /** Null if it raised an exception. */
  result: string | null;
  /** Hermes gave the model only a preview of the result. */
  spilled: boolean;
}

export interface TracedCall extends CallTiming {
  target: string;
  outcome: CallOutcome;
}

export type TurnEnd = "completed" | "interrupted" | "failed";

interface TurnFacts {
  turn: string;
  scope: string;
  session: string;
  platform: string;
  startedAt: number;
  ms: number;
  end: TurnEnd;
}

export interface TurnReport extends TurnFacts, TurnGuidance {
  calls: ReportedCall[];
  /** Calls past the limit on a turn's size. */
  untracedCalls: number;
  /** Redacted. */
  answer: string;
  /** What the model was given apart from this turn's results. */
  context: string;
}

export interface Uncertainty {
  /** From 0 to 1. */
  score: number;
  level: "low" | "medium" | "high";
  reasons: string[];
}

export interface StoredTrace extends TurnFacts, TurnGuidance {
  calls: TracedCall[];
  untracedCalls: number;
  files: string[];
  urls: string[];
  uncertainty: Uncertainty;
}

export interface Trace extends Omit<StoredTrace, "rules" | "memories"> {
  rules: { id: string; text: string }[];
  memories: { id: string; text: string; score: number; weak: boolean }[];
}

export interface TraceQuery {
  /** The default is every scope. */
  scopes?: string[];
  session?: string;
  limit?: number;
}

export interface LaneLatency {
  /** The start of the period. */
  at: number;
  lane: string;
  calls: number;
  medianMs: number;
  p95Ms: number;
}
