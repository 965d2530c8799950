import fc from "fast-check";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import type { SelectArgs } from "../src/common/slim.js";
import { createEngine } from "../src/main/index.js";
import { StatefulWorker } from "../src/main/runtime/stateful-worker.js";
import type { SettingsInput } from "../src/main/settings/schema.js";
import { modelFolder } from "./support/embedding-model.js";
import { scratch, testEngine } from "./support/scratch.js";
import { ALWAYS_ON, TOOLS, tool } from "./support/tool-catalog.js";

const path = await modelFolder();
const TALK = [
  ...["hi", "Thanks!", "Good night", "How are you?", "lol", "Good job!", "that makes sense", "你好", "Спасибо", ""],
  ...["Tell me a joke", "Why is the sky blue?", "Who wrote Emma?", "Explain entropy", "What is 12 plus 30?"],
  ...["Write a haiku", "What does terse mean?", "Is a whale a fish?", "What is the capital of Chad?", "Never mind"],
];

async function selector(slim: SettingsInput["slim"] = {}, model: SettingsInput["model"] = { enabled: false }) {
  const engine = await testEngine({ slim, model });
  await engine.lanes.slim.prepare(TOOLS);
  await engine.settled();
  const select = (prompt: string, more: Partial<SelectArgs> = {}) =>
    engine.selectTools({ session: crypto.randomUUID(), tools: TOOLS, prompt, ...more });
  const listed = async (prompt: string, more?: Partial<SelectArgs>) => (await select(prompt, more)).listed;
  return { engine, select, listed };
}

describe.for([{ enabled: false }, { path }])("with the model %o", (model) => {
  it.skipIf("path" in model && !path)("gives each kind of request its tool, and talk none", async () => {
    const { select, listed } = await selector({}, model);
    for (const [prompt, name] of Object.entries({
      "What's the weather in Oslo?": "forecast",
      "my waybill is 8841": "track_parcel",
      "convert 20 euros, any curency": "convert_currency",
      "locate my shipmnet": "track_parcel",
      帮我查一下火车票: "mcp_rail_query",
      画一只猫: "make_art",
      "нарисуй кота": "make_art",
      "vẽ con mèo": "make_art",
      "Reserve me a seat on that flight": "open_account",
      "Use oven_stop": "oven_stop",
    })) {
      expect.soft(await listed(prompt), prompt).toContain(name);
    }
    for (const prompt of TALK) expect.soft(await listed(prompt), prompt).toEqual(ALWAYS_ON);

    const previousReply = "I could 1. leave it, or 2. send you a reminder every morning. Which would you like?";
    for (const answer of ["yes do it", "2", "好"]) {
      await select("hi", { session: answer });
      expect.soft((await select(answer, { session: answer, previousReply })).supplied, answer).toContain("plan_job");
    }
    expect(await listed("no thanks", { previousReply })).toEqual(ALWAYS_ON);
    expect(await listed("another", { previousReply: "Here it is.", called: ["make_art"] })).toContain("make_art");
    expect(await listed("hi", { usage: { send_mail: 0.6, forecast: 0.1 } })).toEqual([...ALWAYS_ON, "send_mail"]);
  });
});

it("fixes the list at the first turn, and supplies each schema once, top_k at most", async () => {
  const { select } = await selector({ top_k: 2 });
  const prompt = fc.array(fc.constantFrom("weather", "ticket", "flight", "email", "lamp", "oven", "thanks", "猫"));
  await fc.assert(
    fc.asyncProperty(fc.array(prompt, { minLength: 1 }), async (prompts) => {
      const session = crypto.randomUUID();
      const turns = await Promise.all(prompts.map((words) => select(words.join(" "), { session })));
      const listed = turns[0]?.listed ?? [];
      const all = [...listed, ...turns.flatMap(({ supplied }) => supplied)];
      expect(new Set(all).size).toBe(all.length);
      expect(listed.length).toBeLessThanOrEqual(ALWAYS_ON.length + 2);
      for (const turn of turns) expect([turn.listed, turn.supplied.length <= 2]).toEqual([listed, true]);
    }),
    { seed: 4, numRuns: 25 },
  );
});

it("notices a catalogue that changes in place, and keeps the list", async () => {
  const { select } = await selector();
  const [tools, session] = [[...TOOLS], "s"];
  const { listed } = await select("hi", { tools, session });
  tools.push(tool("feed_cat", "Feed the cat."));
  expect(await select("feed my cat", { tools, session })).toEqual({ listed, supplied: ["feed_cat"] });
});

it("applies the lists, aliases and profiles", async () => {
  const { listed } = await selector({
    always_exclude: ["Forecast"],
    aliases: { zorp: ["email"] },
    profiles: {
      default: { never_defer: ["plan_job"] },
      Telegram: { always_exclude: ["terminal"], disabled_toolsets: ["issues"], aliases: { blip: ["lamp"] } },
      cron: { top_k: 0, always_include: [] },
      slack: { include_native_tools: false },
    },
  });
  const prompt = "use `forecast`, create a ticket, zorp and blip";
  expect(await listed(prompt)).toEqual(expect.arrayContaining(["terminal", "mcp_issues_create_ticket", "send_mail"]));
  expect(await listed(prompt)).not.toContain("forecast");
  const telegram = await listed(prompt, { entry: "telegram" });
  expect(telegram).toEqual(expect.arrayContaining(["read_file", "plan_job", "send_mail", "lamp_start"]));
  expect(telegram.join()).not.toMatch(/terminal|forecast|issues/);
  expect(await listed(prompt, { entry: "cron" })).toEqual(["plan_job"]);
  expect((await listed(prompt, { entry: "slack" })).join()).toMatch(/^(mcp_\w+,?)+$/);
});

it("takes odd catalogues and huge prompts, and names what is wrong with bad ones", async () => {
  const { select, listed } = await selector();
  expect(await select("weather", { tools: [] })).toEqual({ listed: [], supplied: [] });
  const bare = { function: { name: "forecast" } };
  expect(await listed("get my forecast", { tools: [bare, bare] })).toEqual(["forecast"]);
  expect(await listed(`${"x".repeat(5e6)} what is the weather in my city?`)).toContain("forecast");
  await expect(select("hi", { tools: [bare, { function: {} }] })).rejects.toThrow("tools.1.function.name");
  await expect(select("hi", { tools: Array(10_001).fill(bare) })).rejects.toThrow("at most 10000 tools");
  await expect(select(7 as never)).rejects.toMatchObject({ code: "invalid_argument" });
  await expect(select("hi", { session: "" })).rejects.toThrow("session");
});

it.skipIf(!path)("ranks by meaning once the vectors are made, and at once from the cache afterwards", async () => {
  const home = scratch();
  const turn = { tools: TOOLS, prompt: "Is my package going to be delivered today?" };
  const first = await createEngine({ home, settings: { model: { path } } });
  onTestFinished(() => first.close());
  expect((await first.lanes.slim.decide(turn)).ranking).toBe("keyword");
  await first.settled();
  const decision = await first.lanes.slim.decide(turn);
  expect([decision.ranking, decision.scores[0]?.name]).toEqual(["hybrid", "track_parcel"]);
  await first.close();

  const second = await testEngine({ model: { path } }, home);
  await second.context.embedder.load();
  expect(await second.lanes.slim.decide(turn)).toEqual(decision);
  await second.context.embedder.close();
  expect((await second.lanes.slim.decide(turn)).ranking).toBe("keyword");
});

it.skipIf(!path).for([
  ["hybrid", 1],
  ["keyword", 0],
] as const)("with %s ranking, an expected prompt is encoded %i times", async ([ranking, times]) => {
  const { engine, listed } = await selector({ ranking }, { path });
  await engine.context.embedder.load();
  const encodings = vi.spyOn(StatefulWorker.prototype, "call");
  onTestFinished(() => encodings.mockRestore());
  const prompt = "What's the weather in Ｏｓｌｏ?";
  await engine.lanes.slim.expectPrompt({ prompt });
  expect(encodings).toHaveBeenCalledTimes(times);
  expect(await listed(prompt)).toContain("forecast");
  expect(encodings).toHaveBeenCalledTimes(times);
});
