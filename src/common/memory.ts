import type { Caller } from "./caller.js";

export type Metadata = Record<string, string | number | boolean | null>;

export interface RememberArgs {
  scope: string;
  text: string;
  /** Saving under an id that the scope already has replaces that memory. */
  id?: string;
  metadata?: Metadata;
  /** Milliseconds since 1970, a Date or an ISO 8601 text. The default is now. */
  savedAt?: Time;
}

export type Time = number | Date | string;

export interface MemoryFilter {
  /** Saved at or after this time. */
  since?: Time;
  /** Saved before this time. */
  until?: Time;
  /** Each of these keys has this value. */
  metadata?: Metadata;
}

/** The exchange before a message, which a follow-up leans on. */
export interface EarlierExchange {
  previousPrompt?: string;
  previousReply?: string;
}

export interface RecallArgs extends MemoryFilter, EarlierExchange {
  scope: string;
  prompt: string;
  limit?: number;
}

export interface Recalled {
  id: string;
  text: string;
  /** From 0 to 1. */
  score: number;
}

/** Where a memory lives: in one of Hermes's two files, or only in Talaria's store. */
export type MemorySource = "MEMORY.md" | "USER.md" | "store";

export interface Memory {
  /** Names this text in this scope, so an edit changes it. It reveals neither. */
  key: string;
  scope: string;
  id: string;
  text: string;
  source: MemorySource;
  savedAt: number;
  metadata: Metadata;
}

export interface ScoredMemory extends Memory {
  score: number;
  /** Only just relevant enough. */
  weak: boolean;
}

export interface TurnRecallArgs extends EarlierExchange {
  caller: Caller;
  prompt: string;
  /** The outgoing system prompt. An entry that it quotes is not sent again. */
  systemPrompt?: string;
  /** The keys of memories that must not be recalled. Others take their places. */
  exclude?: string[];
}

export interface SearchMemoriesArgs extends Omit<RecallArgs, "scope"> {
  scopes?: string[];
}

export interface ListMemoriesArgs extends MemoryFilter {
  scopes?: string[];
  /** Leaves out the entries of Hermes's files. */
  storeOnly?: boolean;
  offset?: number;
  limit?: number;
  oldestFirst?: boolean;
}

export interface ToolEntries {
  isOwner: boolean;
  mayWrite: boolean;
  entries: string[];
}
