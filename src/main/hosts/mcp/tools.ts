import * as v from "valibot";
import { type Call, MAX_BATCH_CALLS } from "../../../common/batch.js";
import { OWNER_SCOPE, PROFILE_SCOPE } from "../../../common/caller.js";
import { toFailure } from "../../../common/errors.js";
import type { ReadArgs, ReadPage } from "../../../common/read.js";
import { SEARCH_MODES, type SearchResult } from "../../../common/search.js";
import type { ShellOutcome } from "../../../common/shell.js";
import { validate } from "../../../common/validate.js";
import type { Engine } from "../../engine.js";
import { toShellResult } from "../../lanes/shell/shell-lane.js";
import type { Outcome } from "../../scheduler/scheduler.js";
import { describeRead, describeSearch, describeShell } from "./results.js";
import type { Roots } from "./roots.js";
import type { Text } from "./transport.js";

export interface Access {
  roots: Roots;
  shell: boolean;
  /** The memory scope to use. */
  scope: string;
}

/** One part of an answer. A batch has one for each call. */
export interface Part {
  text: Text;
  failed: boolean;
}

export interface Tool {
  description: string;
  readOnly: boolean;
  schema: v.GenericSchema;
  run(input: unknown, signal: AbortSignal): Promise<Part[]>;
}

/** A tool that the scheduler runs, alone or in a batch. */
interface Scheduled extends Omit<Tool, "run"> {
  toCall(input: unknown): Call;
  describe(result: Outcome, call: Call): Text;
}

const SESSION = "mcp";
const text = (about: string) => v.pipe(v.string(), v.description(about));
const count = (about: string) => v.optional(v.pipe(v.number(), v.description(about)));
const flag = (about: string) => v.optional(v.pipe(v.boolean(), v.description(about)));

// The lanes check ranges. These schemas decide which of their arguments a client may set.
const readInput = v.strictObject({
  path: text("The file"),
  offset: count("The first line, from 1"),
  limit: count("How many lines"),
});
const searchInput = v.strictObject({
  pattern: text("A ripgrep regex, or a glob in names mode"),
  path: v.optional(text("A file or folder"), "."),
  mode: v.optional(v.picklist(SEARCH_MODES)),
  glob: v.optional(text("Only files that fit this glob")),
  ignoreCase: flag("Ignore letter case"),
  literal: flag("Take the pattern as plain text"),
  context: count("Lines around each match"),
  offset: count("Rows to skip"),
  limit: count("How many rows"),
});
const shellInput = v.strictObject({ command: text("A bash command"), timeoutMs: count("Its time limit") });

function scheduledTools({ roots, shell }: Access): Record<string, Scheduled> {
  const read: Scheduled = {
    description: "Read a page of a text file.",
    readOnly: true,
    schema: readInput,
    toCall(input) {
      const args = validate(readInput, input);
      return { tool: "read", args: { ...args, path: roots.confine(args.path) } };
    },
    describe: (result, { args }) => describeRead(result as ReadPage, args as ReadArgs),
  };
  const search: Scheduled = {
    description: "Search file contents or names with ripgrep. Ignored and hidden files are left out.",
    readOnly: true,
    schema: searchInput,
    toCall(input) {
      const args = validate(searchInput, input);
      return { tool: "search", args: { ...args, path: roots.confine(args.path), cwd: roots.folders[0] } };
    },
    describe: (result) => describeSearch(result as SearchResult, roots),
  };
  const command: Scheduled = {
    description: "Run a command in a bash session that keeps its folder and exports.",
    readOnly: false,
    schema: shellInput,
    toCall: (input) => ({ tool: "shell", args: { ...validate(shellInput, input), session: SESSION } }),
    describe: (result) => describeShell(toShellResult(result as ShellOutcome)),
  };
  return shell ? { read, search, shell: command } : { read, search };
}

export function failedPart(error: unknown): Part {
  const { code, message } = toFailure(error);
  return { text: `${code}: ${message}`, failed: true };
}

async function runCall({ scheduler }: Engine, tool: Scheduled, input: unknown, signal: AbortSignal): Promise<Part[]> {
  const call = tool.toCall(input);
  const result = await scheduler[call.tool](call.args as never, { signal, session: SESSION });
  return [{ text: tool.describe(result, call), failed: false }];
}

async function runCalls(engine: Engine, items: [Scheduled, unknown][], signal: AbortSignal): Promise<Part[]> {
  const parts: Part[] = [];
  const admitted = items.flatMap(([tool, input], position) => {
    try {
      return { tool, call: tool.toCall(input), position };
    } catch (error) {
      parts[position] = failedPart(error);
      return [];
    }
  });
  const calls = admitted.map(({ call }) => call);
  const results = calls.length > 0 ? await engine.scheduler.batch(calls, { signal, session: SESSION }) : [];
  for (const [index, { tool, call, position }] of admitted.entries()) {
    const result = results[index] as Outcome;
    parts[position] =
      "error" in result
        ? { text: `${result.error.code}: ${result.error.message}`, failed: true }
        : { text: tool.describe(result, call), failed: false };
  }
  return parts;
}

function memoryTool<Schema extends v.GenericSchema>(
  about: Pick<Tool, "description" | "readOnly">,
  schema: Schema,
  run: (args: v.InferOutput<Schema>) => Promise<unknown>,
): Tool {
  return {
    ...about,
    schema,
    run: async (input) => [{ text: JSON.stringify(await run(validate(schema, input))), failed: false }],
  };
}

export function toolTable(engine: Engine, access: Access): Map<string, Tool> {
  const { scope } = access;
  const scheduled = scheduledTools(access);
  const item = v.strictObject({ tool: v.picklist(Object.keys(scheduled)), args: v.looseObject({}) });
  const batchInput = v.strictObject({ calls: v.pipe(v.array(item), v.minLength(1), v.maxLength(MAX_BATCH_CALLS)) });
  const singles = Object.entries(scheduled).map(([name, tool]): [string, Tool] => [
    name,
    { ...tool, run: (input, signal) => runCall(engine, tool, input, signal) },
  ]);
  const batch: Tool = {
    description: `Make up to ${MAX_BATCH_CALLS} calls at once. Gives one result for each, in order.`,
    readOnly: !access.shell,
    schema: batchInput,
    async run(input, signal) {
      const { calls } = validate(batchInput, input);
      return runCalls(
        engine,
        calls.map(({ tool, args }) => [scheduled[tool] as Scheduled, args]),
        signal,
      );
    },
  };
  const remember = memoryTool(
    { description: "Save a fact for later conversations.", readOnly: false },
    v.strictObject({ text: text("The fact"), id: v.optional(text("Replaces the memory with this id")) }),
    (args) => engine.remember({ ...args, scope }),
  );
  const recall = memoryTool(
    { description: "Find the saved facts that bear on a question, if any.", readOnly: true },
    v.strictObject({ prompt: text("The question"), limit: count("How many at most") }),
    async (args) => {
      const found = await engine.lanes.memory.search({
        ...args,
        scopes: scope === OWNER_SCOPE ? [scope, PROFILE_SCOPE] : [scope],
      });
      return found.map(({ id, text, score }) => ({ id, text, score }));
    },
  );
  return new Map([...singles, ["batch", batch], ["remember", remember], ["recall", recall]]);
}
