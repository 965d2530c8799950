import * as v from "valibot";
import { type Actions, RANGES } from "../../../common/dashboard.js";
import { TalariaError } from "../../../common/errors.js";
import { validate, wholeNumber } from "../../../common/validate.js";
import { within } from "../../../common/within.js";
import type { Engine } from "../../engine.js";
import { listEntries } from "../../store/entry-use.js";
import { listTraces } from "../../turn-traces.js";
import { applyAdvice, readAdvice, startDryRun } from "./advice.js";
import { rollBack } from "./backups.js";
import { readFigures } from "./figures.js";
import { moveTool, toolsOf } from "./tool-moves.js";

const MODEL_WAIT_MS = 5000;
const MAX_MEMORIES = 200;

const entryArgs = v.object({ entry: v.string() });
const memoryArgs = v.object({
  query: v.pipe(v.string(), v.trim()),
  scope: v.optional(v.string()),
  offset: wholeNumber(0),
  limit: wholeNumber(1, MAX_MEMORIES),
});

type Handlers = {
  [Name in keyof Actions]: (engine: Engine, args: Parameters<Actions[Name]>[0]) => Promise<ReturnType<Actions[Name]>>;
};

const HANDLERS: Handlers = {
  figures: (engine, args) => readFigures(engine, validate(v.object({ range: v.picklist(RANGES) }), args).range),
  entries: ({ context }) => context.store.read(listEntries),
  decisions: ({ lanes }, args) => lanes.slim.delivery.ledger.decisions(validate(entryArgs, args)),
  tools: (engine, args) => toolsOf(engine, validate(entryArgs, args).entry),

  async tryPrompt({ lanes: { slim } }, args) {
    const { entry } = validate(entryArgs, args);
    const seen = await slim.delivery.ledger.catalogue(entry);
    if (!seen) throw new TalariaError("not_found", "No tools have been seen yet. Send Hermes a message first");
    await slim.prepare(seen.tools, entry);
    await within(MODEL_WAIT_MS, slim.settled());
    return slim.decide({ tools: seen.tools, entry, prompt: args.prompt });
  },

  moveTool,
  advice: readAdvice,
  startDryRun: async (engine) => startDryRun(engine),
  applyAdvice: (engine, args) => applyAdvice(engine, validate(v.object({ id: v.string() }), args).id),
  rollBack: async (engine) => rollBack(engine),
  scopes: ({ lanes }) => lanes.memory.scopes(),

  async memories({ lanes: { memory } }, args) {
    const { query, scope, offset, limit } = validate(memoryArgs, args);
    const scopes = scope === undefined ? undefined : [scope];
    if (query === "") return memory.list({ scopes, offset, limit });
    const found = await memory.search({ scopes, prompt: query, limit: MAX_MEMORIES });
    return { memories: found.slice(offset, offset + limit), total: found.length };
  },

  forgetMemory: ({ lanes }, { key }) => lanes.memory.forget({ ids: [key] }),
  rules: ({ lanes }) => lanes.rules.list(),
  forgetRule: ({ lanes }, { id }) => lanes.rules.forget({ id }),
  traces: (engine, { limit }) => listTraces(engine, { limit }),
};

export function runAction(engine: Engine, action: string, args: unknown): Promise<unknown> {
  if (!Object.hasOwn(HANDLERS, action)) throw new TalariaError("not_found", `There is no action ${action}`);
  return HANDLERS[action as keyof Actions](engine, args as never);
}
