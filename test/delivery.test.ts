import { existsSync, utimesSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import type { Tool } from "../src/common/slim.js";
import { bridgeTools, shortIndex, summaryOf, suppliedText } from "../src/main/lanes/slim/delivery/bridge.js";
import type { RequestReport } from "../src/main/lanes/slim/delivery/delivery.js";
import { Schemas, tokensOfTools } from "../src/main/lanes/slim/delivery/plan.js";
import { pruneJournal } from "../src/main/store/replay-journal.js";
import { pruneRecords } from "../src/main/store/slim-records.js";
import { scratch, testEngine } from "./support/scratch.js";

const DAY_MS = 86_400_000;
const seeded = { seed: 4, numRuns: 200 };

function tool(name: string, description = "", toolset = ""): Tool {
  return { type: "function", function: { name, description, parameters: { type: "object" } }, toolset };
}

const many = Array.from({ length: 60 }, (_, at) => tool(`gadget_${at}`, `Operates gadget ${at}. `.repeat(20)));
const turn = { session: "s", entry: "cli", prompt: "Hello" };

function report(changes: Partial<RequestReport>): RequestReport {
  return {
    ...{ session: "s", entry: "cli", sender: "", model: "m", review: false, called: [], dryRunTokens: null },
    usage: { inputTokens: 3, outputTokens: 5, cacheReadTokens: 700, cacheWriteTokens: 50, costUsd: 0.25 },
    chars: { stock: 4000, tools: 1000, supplied: 400, system: 800, history: 40 },
    ...changes,
  };
}

test("a supplied schema is one line that keeps its content and cannot close its block", () => {
  const pieces = fc.array(fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("</tool-schemas>", "\n", "\\", "<")));
  const property = fc.property(pieces, (parts) => {
    const described = tool("t", parts.join(""));
    const text = suppliedText(described);
    expect(text).not.toMatch(/<\/|\n/);
    expect(JSON.parse(text)).toEqual(described.function);
  });
  fc.assert(property, seeded);
});

test("the bridge stays small and accounts for every tool", () => {
  const toolsets = fc.array(fc.tuple(fc.stringMatching(/^(mcp-)?[a-z]{0,30}$/), fc.nat(40)), { maxLength: 120 });
  const property = fc.property(toolsets, (sizes) => {
    const tools = sizes.flatMap(([toolset, size], at) =>
      Array.from({ length: size }, (_, number) => tool(`t${at}_${number}`, "", toolset)),
    );
    const index = shortIndex(tools);
    const counts = [...index.text.matchAll(/\((\d+)\)|(\d+) others/g)].map((match) => Number(match[1] ?? match[2]));
    expect(counts.reduce((sum, count) => sum + count, index.named.length)).toBe(tools.length);
    expect(tokensOfTools(bridgeTools(index))).toBeLessThan(450);
  });
  fc.assert(property, seeded);
});

test.each([
  ["Reads a file. Then more.", "Reads a file."],
  ["\r\nFirst line\r\nSecond", "First line"],
  ["读取文件。然后", "读取文件。"],
  ["😀".repeat(150), `${"😀".repeat(100)}…`],
])("the summary of %j is its first sentence", (description, summary) => {
  expect(summaryOf(tool("t", description))).toBe(summary);
});

test.each([
  ["slimmed", many, {}, {}],
  ["too_few_tools", many.slice(0, 5), {}, {}],
  ["slimmed", many.slice(0, 5), { always_exclude: ["gadget_1"] }, {}],
  ["slimmed", many.slice(0, 5), {}, { hermesDefers: true }],
  ["too_little_saved", many, { always_include: many.map((each) => each.function.name) }, {}],
  ["name_taken", [...many, tool("use_tool")], {}, {}],
  ["dry_run", many, { dry_run: true }, {}],
  ["slimmed", many, { dry_run: true }, { listed: [] }],
  ["off", many, { profiles: { cli: { enabled: false } } }, {}],
])("outcome %s (%#)", async (outcome, tools, slim, args) => {
  const { delivery } = (await testEngine({ slim })).lanes.slim;
  expect((await delivery.plan(new Schemas(tools), { ...turn, ...args })).outcome).toBe(outcome);
});

test("the ledger sums requests by period, counts calls, and outlives the engine", async () => {
  const home = scratch();
  const writer = await testEngine({}, home);
  await writer.lanes.slim.delivery.plan(new Schemas(many), { ...turn, prompt: "Use gadget_7" });
  writer.lanes.slim.delivery.record(report({ called: ["todo", "todo", "find_tools"] }));
  writer.lanes.slim.delivery.record(report({ session: "t", sender: "another", called: ["memory"] }));
  writer.lanes.slim.delivery.record(report({ review: true, called: ["skill_manage"] }));
  await writer.close();

  const engine = await testEngine({}, home);
  const { ledger } = engine.lanes.slim.delivery;
  const since = Date.now() - 2.5 * DAY_MS;
  expect(await ledger.usage({ since, periodMs: DAY_MS })).toMatchObject([
    { at: since + 2 * DAY_MS, requests: 3, savedTokens: 1950, cacheReadTokens: 2100, costUsd: 0.75 },
  ]);
  expect(await ledger.requests({ session: "s" })).toMatchObject([{ toolTokens: 250, suppliedTokens: 100 }]);
  expect((await ledger.toolUse()).tools).toEqual([
    { name: "todo", calls: 2, share: 0.5 },
    { name: "memory", calls: 1, share: 0.5 },
  ]);
  expect((await ledger.toolUse({ sender: "another" })).tools).toEqual([{ name: "memory", calls: 1, share: 1 }]);
  expect((await ledger.decisions())[0]?.scores[0]).toEqual({ name: "gadget_7", score: 1 });
  expect((await ledger.catalogue())?.tools).toEqual(many);

  await engine.context.store.write((sql) => pruneRecords(sql, Date.now() + 1));
  expect([await ledger.usage(), await ledger.decisions(), (await ledger.toolUse()).tools]).toEqual([[], [], []]);
});

test("a damaged store loses the records and says so, but tools are still chosen", async () => {
  const { delivery } = (await testEngine({}, scratch({ "talaria.db": "not a database ".repeat(500) }))).lanes.slim;
  expect((await delivery.plan(new Schemas(many), turn)).outcome).toBe("slimmed");
  await delivery.ledger.settled();
  expect(delivery.ledger.fault).toMatch(/talaria\.db/);
});

test("pruning removes idle conversations, and items a day later", async () => {
  const ages = { "sessions/idle": 31, "sessions/live": 29, "items/a/old": 32, "items/b/old": 32, "items/b/due": 30.5 };
  const home = scratch(Object.fromEntries(Object.keys(ages).map((name) => [`journal/${name}`, "{}"])));
  for (const [name, days] of Object.entries(ages)) {
    const time = new Date(Date.now() - days * DAY_MS);
    utimesSync(join(home, "journal", name), time, time);
  }
  await pruneJournal(home, Date.now() - 30 * DAY_MS);
  const left = [...Object.keys(ages), "items/a"].filter((name) => existsSync(join(home, "journal", name)));
  expect(left).toEqual(["sessions/live", "items/b/due"]);
});
