import type { CallOptions } from "./call.js";
import type { ReadArgs } from "./read.js";
import type { SearchArgs } from "./search.js";
import type { ShellArgs } from "./shell.js";

export const MAX_BATCH_CALLS = 16;

export type Call =
  { tool: "read"; args: ReadArgs } | { tool: "search"; args: SearchArgs } | { tool: "shell"; args: ShellArgs };

export interface BatchOptions extends CallOptions {
  /** Calls that have not finished after this long fail with the code `deadline`. */
  deadlineMs?: number;
}

export interface Verdict {
  readOnly: boolean;
  reason: string;
}
