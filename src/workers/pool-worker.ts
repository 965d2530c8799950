import { parentPort, threadId } from "node:worker_threads";
import { move, transferableSymbol, valueSymbol } from "piscina";
import { toFailure } from "../common/errors.js";
import { type TaskReply, type TaskRequest, Transfer } from "../common/task.js";

const groups = {
  files: () => import("./files/tasks.js"),
  index: () => import("./index/tasks.js"),
  rank: () => import("./rank/tasks.js"),
};

export type TaskGroups = { [Group in keyof typeof groups]: Awaited<ReturnType<(typeof groups)[Group]>> };
type Tasks = Record<string, (input: unknown) => unknown>;

// A group loads on its first task, so an idle worker holds only what it has used.
const loaded = new Map<string, Tasks>();

function moved({ value, buffers }: Transfer<unknown>): unknown {
  const reply: TaskReply = { value };
  return move({ [transferableSymbol]: buffers, [valueSymbol]: reply } as Parameters<typeof move>[0]);
}

export async function runTask({ group, name, input }: TaskRequest): Promise<unknown> {
  try {
    if (!loaded.has(group)) loaded.set(group, (await groups[group as keyof TaskGroups]()) as Tasks);
    const task = loaded.get(group)?.[name];
    if (!task) throw new Error(`There is no task ${group}.${name}`);
    const value = await task(input);
    return value instanceof Transfer ? moved(value) : ({ value } satisfies TaskReply);
  } catch (error) {
    return { failure: toFailure(error) } satisfies TaskReply;
  }
}

// The tasks' one native module, loaded while nothing ends this thread. See runtime/thread-end.ts.
process.getBuiltinModule("node:crypto");
parentPort?.postMessage(threadId);
