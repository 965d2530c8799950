import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { OWNER_SCOPE as scope } from "../../src/common/caller.js";
import { hermesProfile } from "../../src/main/config.js";
import { fromExport, toExport } from "../../src/main/hosts/cli/export-file.js";
import { moveIn } from "../../src/main/hosts/move-in/move-in.js";
import { createEngine, type Engine } from "../../src/main/index.js";
import { counted, fact, many, rule } from "./inputs.js";
import { type Answer, assertHolds, type Part, timed, type World } from "./world.js";

const MEMORIES = 200;
const IMPORTED = 1000;
/** Above the number of any fact that a store starts with. */
const NEW_FACT = 10_000_000;

const records = (count: number) => many(count, (at) => ({ scope, id: fact(at).id, text: fact(at).text }));

/** Gives the home its memories, embedded. Doing so again changes nothing. */
export async function fillMemory(world: World) {
  const count = MEMORIES * world.scale;
  await world.engine.lanes.memory.import(records(count));
  await world.settle();
  return { count, size: counted(count, "memories"), known: (call: number) => fact((call * 37) % count) };
}

async function inHome(home: string, work: (engine: Engine) => Promise<unknown>): Promise<Answer> {
  const engine = await createEngine(hermesProfile(home));
  // Untimed: the workers start, and the store is made.
  await engine.recall({ scope, prompt: "start" });
  await engine.batch(many(4, () => ({ tool: "read", args: { path: engine.context.store.path } })));
  return timed(() => work(engine)).finally(() => engine.close());
}

/** For a feature that fills an empty home. Each call gets its own. */
function emptyHomes(world: World, memories: number, prepare: (home: string) => void = () => undefined) {
  let home = "";
  return {
    next(): string {
      home = world.scratch();
      prepare(home);
      return home;
    },
    check: () => inHome(home, async ({ lanes }) => assert.equal(await lanes.memory.countStoreOnly(), memories)),
  };
}

export const memory: Part = {
  async recall(world) {
    const { size, known } = await fillMemory(world);
    return {
      size,
      Library: (call) => timed(() => world.engine.recall({ scope, prompt: known(call).question })),
      Hermes: (call) => world.chat(`memory search ${known(call).question}`),
      CLI: (call) => world.cli(["memory", "search", known(call).question]),
      MCP: (call) => world.mcp("recall", { prompt: known(call).question }),
      check: (text, call) => assertHolds(text, known(call).text),
    };
  },

  async "memory list"(world) {
    const { size, count } = await fillMemory(world);
    return {
      size: `10 of ${size}`,
      Library: () => timed(() => world.engine.lanes.memory.list({ limit: 10 })),
      Hermes: () => world.chat("memory list"),
      CLI: () => world.cli(["memory", "list", "--limit", "10"]),
      check: (text) => assertHolds(text, fact(count - 1).text, fact(count - 10).text),
    };
  },

  async "memory export"(world) {
    const { size, count } = await fillMemory(world);
    const { memory } = world.engine.lanes;
    return {
      size,
      Library: () => timed(async () => toExport((await memory.list({ oldestFirst: true })).memories, [])),
      CLI: () => world.cli(["memory", "export"]),
      check: (text) => assert.equal(fromExport(Buffer.from(text), "export").memories.length, count),
    };
  },

  async "memory add"(world) {
    const { size } = await fillMemory(world);
    const { engine } = world;
    const added = (call: number) => fact(NEW_FACT + call).text;
    return {
      size: `1 to ${size}`,
      Library: (call) => timed(() => engine.remember({ scope, text: added(call) })),
      Hermes: (call) => world.chat(`memory add ${added(call)}`),
      CLI: (call) => world.cli(["memory", "add", added(call)]),
      MCP: (call) => world.mcp("remember", { text: added(call) }),
      async check(text, call) {
        const id = /\b[0-9a-f]{12}\b/.exec(text)?.[0] ?? text;
        assert.equal((await engine.lanes.memory.forget({ ids: [id] }))[0]?.text, added(call));
      },
    };
  },

  async "memory forget"(world) {
    const { size, count } = await fillMemory(world);
    const { engine } = world;
    const saved = async (call: number) => (await engine.remember({ scope, text: fact(NEW_FACT + call).text })).id;
    return {
      size: `1 of ${size}`,
      Library: (call) => saved(call).then((id) => timed(() => engine.lanes.memory.forget({ ids: [id] }))),
      Hermes: async (call) => world.chat(`memory forget ${await saved(call)}`),
      CLI: async (call) => world.cli(["memory", "forget", await saved(call)]),
      check: async () => assert.equal(await engine.lanes.memory.countStoreOnly(), count),
    };
  },

  "memory import"(world) {
    const count = IMPORTED * world.scale;
    const file = join(world.scratch(), "memories.jsonl");
    writeFileSync(
      file,
      records(count).reduce((text, record) => `${text}${JSON.stringify(record)}\n`, ""),
    );
    const { next, check } = emptyHomes(world, count);
    return {
      size: counted(count, "memories"),
      Library: () => inHome(next(), ({ lanes }) => lanes.memory.import(fromExport(readFileSync(file), file).memories)),
      CLI: () => world.cli(["memory", "import", file], next()),
      check,
    };
  },

  "moving in"(world) {
    const [count, rules] = [MEMORIES * world.scale, 3 * world.scale];
    const stores = {
      "memory_vectors.db": many(count, (at) => [`note:${at}`, { text: fact(at).text, timestamp: 1.7e9 + at }]),
      "soul_adaptive_rules.json": many(rules, (at) => [`rule_${at}`, { action: rule(at) }]),
    };
    const { next, check } = emptyHomes(world, count, (home) => {
      mkdirSync(join(home, "memories"));
      for (const [name, entries] of Object.entries(stores))
        writeFileSync(join(home, "memories", name), JSON.stringify(Object.fromEntries(entries)));
    });
    const library = (home: string) => inHome(home, (engine) => moveIn(engine, home));
    return {
      size: `${counted(count, "memories")}, ${rules} rules`,
      Library: () => library(next()),
      CLI: () => world.cli(["import"], next()),
      check,
    };
  },
};
