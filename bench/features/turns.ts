// What Talaria adds to a turn: its tools, its label, its rules and its memories.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { OWNER_SCOPE as scope } from "../../src/common/caller.js";
import { guideTurn } from "../../src/main/turn.js";
import { counted, cycle, fact, many, rule, service } from "./inputs.js";
import { fillMemory } from "./memory.js";
import { type Answer, assertHolds, type Part, timed, type World } from "./world.js";

const TOOLS = 30;
const RULES = 3;
const EVAL_CASES = 20;

// Gives the time of one of the functions that build a turn's block, and the request that follows.
const TIME_SOURCE = `
import json
ms = hermes.run("""
    import time
    sources = plugin("lanes.replay").sources
    position = [each.__name__ for each in sources].index(source)
    original = sources[position]
    def timed_source(turn):
        global result
        started = time.perf_counter()
        sections = original(turn)
        result = (time.perf_counter() - started) * 1000
        return sections
    sources[position] = timed_source
    turn(prompt, session)
    sources[position] = original
""", source=source, prompt=prompt, session=session)
request = model.requests.pop()
result = {"ms": ms, "text": json.dumps([request["messages"][-1], [tool["function"]["name"] for tool in request["tools"]]])}`;
const REGISTER = `
from tools.registry import registry
for each in tools:
    registry.register(name=each["function"]["name"], toolset="file", schema=each["function"], handler=lambda *_, **__: "{}")`;

const firstTurn = ({ hermes }: World, source: string, prompt: string, call: number) =>
  hermes.outside<Answer>(TIME_SOURCE, { source, prompt, session: `${source}-${call}` });

/** The embedder remembers its last prompts, so no two may be the same. */
const numbered = (request: string, number: number) => `${request} It is number ${number}.`;

function asFile(world: World, items: object[]): string {
  const file = join(world.scratch(), "items.json");
  writeFileSync(file, JSON.stringify(items));
  return file;
}

async function catalogue(world: World, count: number) {
  const services = many(count, service);
  const tools = services.map(({ schema }) => schema);
  await world.engine.lanes.slim.prepare(tools);
  await world.settle();
  return { tools, file: asFile(world, tools), wanted: (call: number) => cycle(services, call * 7) };
}

async function fillRules({ engine, scale }: World) {
  const count = RULES * scale;
  for (const text of many(count, rule)) await engine.lanes.rules.add({ scope, text });
  return { count, size: counted(count, "rules") };
}

export const turns: Part = {
  async "tool selection"(world) {
    const { tools, file, wanted } = await catalogue(world, TOOLS * world.scale);
    const prompt = (call: number) => numbered(wanted(call).request, call);
    await world.hermes.inside(REGISTER, { tools });
    await firstTurn(world, "supply_schemas", "Hello", -1);
    await world.settle();
    return {
      size: counted(tools.length, "tools"),
      Library: (call) => timed(() => world.engine.selectTools({ session: `s${call}`, tools, prompt: prompt(call) })),
      Hermes: (call) => firstTurn(world, "supply_schemas", prompt(call), call),
      CLI: (call) => world.cli(["select", "--tools", file, prompt(call)]),
      check(text, call) {
        assertHolds(text, wanted(call).name);
        assert.ok(!tools.every((tool) => text.includes(tool.function.name)), "No tool was left out");
      },
    };
  },

  async eval(world) {
    const { tools, file, wanted } = await catalogue(world, TOOLS);
    const count = EVAL_CASES * world.scale;
    const cases = (call: number) =>
      many(count, (at) => ({
        id: `${at}`,
        turns: [{ prompt: numbered(wanted(at).request, call * count + at), needs: [wanted(at).name] }],
      }));
    const casesFile = asFile(world, cases(0));
    return {
      size: counted(count, "cases"),
      Library: (call) => timed(() => world.engine.lanes.slim.evaluate(tools, cases(call))),
      CLI: () => world.cli(["eval", "--json", "--tools", file, casesFile]),
      check(text) {
        const { turns, hitPercent } = JSON.parse(text);
        assert.ok(turns === count && hitPercent >= 90, text);
      },
    };
  },

  async "rules list"(world) {
    const { count, size } = await fillRules(world);
    return {
      size,
      Library: () => timed(() => world.engine.lanes.rules.list()),
      Hermes: () => world.chat("rules list"),
      CLI: () => world.cli(["rules", "list"]),
      check: (text) => assertHolds(text, ...many(count, rule)),
    };
  },

  async "rules add"(world) {
    const { count, size } = await fillRules(world);
    const { rules } = world.engine.lanes;
    const added = (call: number) => rule(count + call);
    return {
      size: `1 to ${size}`,
      Library: (call) => timed(() => rules.add({ scope, text: added(call) })),
      Hermes: (call) => world.chat(`rules add ${added(call)}`),
      CLI: (call) => world.cli(["rules", "add", added(call)]),
      async check(text, call) {
        const id = /\b[0-9a-f]{8}\b/.exec(text)?.[0] ?? text;
        assert.equal((await rules.forget({ id })).text, added(call));
      },
    };
  },

  async "task label"(world) {
    await world.engine.context.embedder.load();
    const steps = (call: number) => many(3 * world.scale, (at) => `${at + 1}. ${service(call + at).request}`);
    const prompt = (call: number) => ["Design and carry out a migration, with tests:", ...steps(call)].join("\n");
    return {
      size: counted(3 * world.scale, "steps in a message"),
      Library: (call) => timed(() => world.engine.lanes.task.label({ prompt: prompt(call) })),
      check: (text) => assert.match(JSON.parse(text).label, /moderate|complex/),
    };
  },

  async "a turn's block"(world) {
    const [{ size, count }, rules] = [await fillMemory(world), await fillRules(world)];
    const caller = { platform: "cli", sender: "", chat: "", group: false, owner: true, session: "" };
    const known = (call: number) => fact((call * 41) % count);
    return {
      size: `${size}, ${rules.size}`,
      Library: (call) => timed(() => guideTurn(world.engine, { caller, prompt: known(call).question })),
      Hermes: (call) => firstTurn(world, "sections_for", known(call).question, call),
      check: (text, call) => assertHolds(text, known(call).text, "Always mention"),
    };
  },
};
