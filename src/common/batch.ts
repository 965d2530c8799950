import type { ReadArgs } from "./read.js";
import type { SearchArgs } from "./search.js";
import type { ShellArgs } from "./shell.js";

export type Call =
  { tool: "read"; args: ReadArgs } | { tool: "search"; args: SearchArgs } | { tool: "shell"; args: ShellArgs };

export interface Verdict {
  readOnly: boolean;
  reason: string;
}
