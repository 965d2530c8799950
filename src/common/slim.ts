export interface ToolSchema {
  name: string;
  description?: string | null;
  parameters?: unknown;
}

/** A tool in OpenAI's format, with the toolset that Hermes files it under. */
export interface Tool {
  type?: string;
  function: ToolSchema;
  toolset?: string | null;
}

/** What a ranking goes by. */
export interface Turn {
  /** Pass the same array while the catalogue is unchanged: it is then recognised at no cost. */
  tools: unknown[];
  prompt: string;
  previousReply?: string;
  /** The entry point whose profile applies, such as cli or telegram. */
  entry?: string;
  /** The conversation's earlier tool calls, oldest first. */
  called?: string[];
  /** For each tool, the share of this user's past conversations that called it, from 0 to 1. */
  usage?: Record<string, number>;
}

export interface SelectArgs extends Turn {
  session: string;
}

export interface Selection {
  /** The conversation's fixed tool list. */
  listed: string[];
  /** The schemas that this turn adds. */
  supplied: string[];
}

/** A turn of a conversation whose state the caller keeps. */
export interface DecideArgs extends Turn {
  /** Absent on the first request, which chooses it. */
  listed?: string[];
  /** The schemas that earlier turns supplied. */
  inContext?: string[];
}

export interface ScoredTool {
  name: string;
  /** From 0 to 1. */
  score: number;
}

export interface Decision extends Selection {
  /** Tools that the settings keep from the model. */
  excluded: string[];
  /** The best matches, best first. */
  scores: ScoredTool[];
  /** Whether the model took part. */
  ranking: "hybrid" | "keyword";
}

const CHARACTERS_PER_TOKEN = 4;

export function tokensIn(characters: number): number {
  return Math.ceil(characters / CHARACTERS_PER_TOKEN);
}

/** A tool's size in a request, which never holds its toolset. */
export function estimateTokens(schema: object): number {
  return tokensIn(JSON.stringify({ ...schema, toolset: undefined }).length);
}
