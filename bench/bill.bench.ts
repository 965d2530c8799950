import { parseArgs } from "node:util";
import { modelFolder } from "../test/support/embedding-model.js";
import { billOf, Contenders, conversationsOf, type Delivered } from "./bill/conversations.js";
import { anthropic, openai } from "./bill/providers.js";
import { printRequestTime } from "./bill/request-time.js";
import { rankingEngine } from "./ranking/engine.js";
import { hermesSet, publicSets, type ToolSet } from "./ranking/sets.js";
import { printMachine, printTable } from "./support/compare.js";

const { values } = parseArgs({
  options: {
    data: { type: "string" },
    conversations: { type: "string", default: "20" },
    only: { type: "string" },
  },
});
const path = await modelFolder();
if (path === undefined) throw new Error("The bill is measured with the embedding model, which could not be fetched");

const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);
const rounded = (tokens: number): string => Math.round(tokens).toLocaleString("en-US");

async function workloads(): Promise<ToolSet[]> {
  const [hermes, sets] = [await hermesSet(), publicSets(values.data)];
  // The prompts are filed by topic, so every twentieth one gives a conversation that keeps changing it.
  const mixed = [...hermes.cases.entries()].sort(([a], [b]) => (a % 20) - (b % 20)).map(([, each]) => each);
  const small = sets.filter(({ tools }) => tools.length < hermes.tools.length);
  return [
    hermes,
    { ...hermes, name: "hermes, a new topic each turn", cases: mixed },
    ...sets,
    ...small.map((set) => ({ ...set, name: `${set.name} in Hermes`, tools: [...hermes.tools, ...set.tools] })),
  ];
}

async function printBills(): Promise<void> {
  const engine = await rankingEngine();
  const rows = { apart: [] as Record<string, string | number>[], shared: [] as Record<string, string | number>[] };
  for (const { name, tools, cases } of await workloads()) {
    await engine.lanes.slim.prepare(tools);
    await engine.settled();
    const contenders = new Contenders(engine.lanes.slim, tools);
    const conversations = conversationsOf(cases, Number(values.conversations));
    const sent: Record<keyof Contenders, Delivered[][]> = { none: [], all: [], fresh: [], foresight: [], talaria: [] };
    for (const turns of conversations)
      for (const way of Object.keys(sent) as (keyof Contenders)[]) sent[way].push(await contenders[way](turns));

    for (const cache of ["apart", "shared"] as const) {
      for (const [provider, start] of Object.entries({ Anthropic: anthropic, OpenAI: openai })) {
        const bills = (deliveries: Delivered[][]): number[] => {
          const shared = start();
          return conversations.map((turns, at) =>
            billOf(cache === "shared" ? shared : start(), `${at}`, turns, deliveries[at] ?? []),
          );
        };
        const base = bills(sent.none);
        const dueToTools = (way: Delivered[][]): number[] => bills(way).map((bill, at) => bill - (base[at] ?? 0));
        const [all, fresh, talaria] = [dueToTools(sent.all), dueToTools(sent.fresh), dueToTools(sent.talaria)];
        const better = Math.min(sum(all), sum(fresh));
        rows[cache].push({
          set: `${name} (${tools.length} tools, ${conversations.length} conversations)`,
          provider,
          "no slimming": rounded(sum(all) / all.length),
          "fresh top 8": rounded(sum(fresh) / all.length),
          Talaria: rounded(sum(talaria) / all.length),
          "÷ the better": (sum(talaria) / better).toFixed(2),
          "with foresight": (sum(dueToTools(sent.foresight)) / better).toFixed(2),
          "worst ÷ no slimming": Math.max(...talaria.map((cost, at) => cost / (all[at] ?? 0))).toFixed(2),
          "searches a conversation": (
            sent.talaria.flat().filter((turn) => turn.searchTokens).length / all.length
          ).toFixed(1),
        });
      }
    }
  }
  await engine.close();
  printTable("Simulated cost due to tools in ten turns, in uncached input tokens (targets: 0.50 and 1.00)", rows.apart);
  printTable("The same, when conversations follow each other within the cache's lifetime", rows.shared);
}

printMachine();
if (values.only !== "time") await printBills();
if (values.only !== "bill") await printRequestTime({ path });
