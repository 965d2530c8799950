import { type Caller, scopesOf } from "../common/caller.js";
import { ruleKey } from "../common/guidance.js";
import type { Trace, TraceQuery, TurnReport, UsedItem } from "../common/trace.js";
import type { Engine } from "./engine.js";
import { forShowing } from "./lanes/trace/secrets.js";

// No caller reads this scope, so only the command line and the dashboard show these turns.
const UNIDENTIFIED = "unidentified";

export type EndedTurn = Omit<TurnReport, "scope" | "session"> & { caller: Caller };

export function recordTurn(engine: Engine, { caller, ...report }: EndedTurn): Promise<void> {
  const scope = scopesOf(caller, engine.context.config.settings).write ?? UNIDENTIFIED;
  return engine.lanes.trace.record({ ...report, scope, session: caller.session });
}

/** Traces, newest first, with the text of each memory and rule that still exists. */
export async function listTraces(engine: Engine, query?: TraceQuery): Promise<Trace[]> {
  const traces = await engine.lanes.trace.list(query);
  const memoryKeys = new Set(traces.flatMap((trace) => trace.memories.map(({ key }) => key)));
  const memories = memoryKeys.size > 0 ? await engine.lanes.memory.byKeys([...memoryKeys]) : [];
  const rules = await engine.lanes.rules.list();
  const known = new Map<string, { id: string; text: string }>([
    ...memories.map((memory) => [memory.key, memory] as const),
    ...rules.map((rule) => [ruleKey(rule.id), rule] as const),
  ]);
  const withText = <Used extends UsedItem>({ key, secret, ...rest }: Used) => {
    const item = known.get(key);
    return item ? [{ id: item.id, text: secret ? "(holds a secret)" : forShowing(item.text), ...rest }] : [];
  };
  return traces.map((trace) => ({
    ...trace,
    rules: trace.rules.flatMap(withText),
    memories: trace.memories.flatMap(withText),
  }));
}
