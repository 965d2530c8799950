import type { ScoredTool, Tool } from "./slim.js";

/** A turn of a conversation whose state the plugin's journal keeps. */
export interface PlanArgs {
  session: string;
  entry: string;
  sender?: string;
  prompt: string;
  previousReply?: string;
  called?: string[];
  /** The fixed list without the bridge. Absent when it is yet to be chosen. */
  listed?: string[];
  inContext?: string[];
  /** The conversation began as a dry run. */
  dryRun?: boolean;
  /** Hermes's own tool search holds some of the tools back. */
  hermesDefers?: boolean;
  /** The turn belongs to Hermes's background review. */
  review?: boolean;
}

/** What happens to a conversation. All but `slimmed` leave Hermes's tool list as it is. */
export type Outcome = "slimmed" | "dry_run" | "off" | "too_few_tools" | "too_little_saved" | "name_taken";

export interface Plan {
  outcome: Outcome;
  /** Whether this turn chose the list. */
  chosen: boolean;
  listed: string[];
  bridge: Tool[];
  /** The tools that the bridge's description names. */
  named: string[];
  /** The tools that are sent for the provider to load on demand. */
  deferred: string[];
  excluded: string[];
  /** The turn's block is `opening`, each supplied schema, and `closing`, one a line. */
  opening: string;
  supplied: { name: string; text: string }[];
  closing: string;
  /** The list, if this turn chose it, and the supplied schemas. An estimate. */
  addedTokens: number;
}

export interface LoggedDecision {
  at: number;
  session: string;
  entry: string;
  mode: string;
  outcome: Outcome;
  chosen: boolean;
  listed: string[];
  supplied: string[];
  scores: ScoredTool[];
  ranking: string;
  catalogueTools: number;
  durationMs: number;
}

/** The provider's own figures. `inputTokens` leaves out what was read from the cache or written to it. */
export interface ProviderUsage {
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens: number;
  cacheWriteTokens: number;
  /** Hermes's estimate from those figures, or 0 where it knows no price. */
  costUsd: number;
}

/** Estimates, at four characters a token. */
export interface PromptSplit {
  /** The tool list. */
  toolTokens: number;
  /** Schemas inside messages. */
  suppliedTokens: number;
  systemTokens: number;
  historyTokens: number;
  /** What Hermes's own list would have added. */
  savedTokens: number;
  /** What a dry run would have saved. */
  wouldSaveTokens: number;
}

export interface LoggedRequest extends ProviderUsage, PromptSplit {
  at: number;
  session: string;
  entry: string;
  model: string;
}

/** Sums over the requests from `at` on, within one period. */
export interface UsagePeriod extends ProviderUsage, PromptSplit {
  at: number;
  requests: number;
}

export interface ToolUse {
  name: string;
  calls: number;
  /** The share of conversations that called it, from 0 to 1. */
  share: number;
}

export interface SeenCatalogue {
  at: number;
  entry: string;
  tools: Tool[];
}
