import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { packageRoot } from "../src/common/package.js";
import { estimateTokens, type Tool } from "../src/common/slim.js";
import type { Engine } from "../src/main/engine.js";
import { bridgeTools, shortIndex } from "../src/main/lanes/slim/delivery/bridge.js";
import { rankingEngine } from "./ranking/engine.js";
import { hermesSet, isKeptAside, publicSets, type ToolSet, talkSet } from "./ranking/sets.js";
import { compare, ms, printMachine, printTable, quantile, times } from "./support/compare.js";

const { values } = parseArgs({ options: { data: { type: "string" }, only: { type: "string" } } });

async function warm(engine: Engine, tools: Tool[]): Promise<void> {
  await engine.lanes.slim.prepare(tools);
  await engine.settled();
}

async function qualityOf(engine: Engine, { name, tools, cases }: ToolSet): Promise<Record<string, string>> {
  await warm(engine, tools);
  const { slim } = engine.lanes;
  const all = await slim.evaluate(tools, cases);
  const aside = cases.filter(isKeptAside);
  const asideNeeds = aside.flatMap(({ turns }) => turns).filter(({ needs }) => needs.length > 0).length;
  const asideHits = asideNeeds - all.misses.filter(isKeptAside).length;
  const { always_include } = slim.settingsFor();
  const bridge = bridgeTools(shortIndex(tools.filter((tool) => !always_include.includes(tool.function.name))));
  const tokens = bridge.reduce((sum, tool) => sum + estimateTokens(tool), all.meanTokens);
  const percent = (value: number | null): string => (value === null ? "" : `${value.toFixed(1)}%`);
  return {
    set: `${name} (${tools.length} tools)`,
    hits: percent(all.hitPercent),
    "hits, half kept aside": percent(asideNeeds === 0 ? null : (100 * asideHits) / asideNeeds),
    "tools in context": all.meanTools.toFixed(1),
    "tokens with the bridge": tokens.toFixed(0),
    "of all schemas": percent((100 * tokens) / all.catalogTokens),
  };
}

async function printQuality(sets: ToolSet[]): Promise<void> {
  for (const ranking of ["hybrid", "keyword"] as const) {
    const engine = await rankingEngine(ranking);
    const rows = [];
    for (const set of sets) rows.push(await qualityOf(engine, set));
    await engine.close();
    printTable(`Selection, ${ranking} ranking`, rows);
  }
}

/** Every call is a new conversation with a prompt that the model has not seen. */
async function printSpeed(tools: Tool[], sets: ToolSet[]): Promise<void> {
  const engines = { keyword: await rankingEngine("keyword"), hybrid: await rankingEngine() };
  for (const engine of Object.values(engines)) await warm(engine, tools);
  const rows = [];
  for (const { name, cases } of sets) {
    const prompts = cases.flatMap(({ turns }) => turns.map(({ prompt }) => prompt));
    const row: Record<string, string> = { prompts: name };
    for (const [ranking, engine] of Object.entries(engines)) {
      const select = (round: number): Promise<unknown> =>
        engine.selectTools({
          session: crypto.randomUUID(),
          tools,
          prompt: `${round} ${prompts[round % prompts.length]}`,
        });
      const rounds = ranking === "keyword" ? 600 : 45;
      const { select: timing } = await compare({ select }, { rounds, warmupRounds: rounds / 3 });
      row[`${ranking}, ms (p99)`] = `${ms(timing.medianMs)} (${ms(timing.p99Ms)})`;
    }
    rows.push(row);
  }
  await Promise.all(Object.values(engines).map((engine) => engine.close()));
  printTable(`engine.selectTools among ${tools.length} tools (targets: 1 ms and 30 ms)`, rows);
}

/** Alternates spells of reads with the model idle and with it embedding, so that both meet the same noise. */
async function printReads(tools: Tool[]): Promise<void> {
  const home = mkdtempSync(join(tmpdir(), "talaria-ranking-"));
  const engine = await rankingEngine("hybrid", home);
  const readTimes = async (count: number): Promise<number[]> => {
    const samples = [];
    while (samples.length < count) {
      const startedAt = performance.now();
      await engine.read({ path: join(packageRoot, "package-lock.json"), limit: 100 });
      samples.push(performance.now() - startedAt);
      await sleep(1);
    }
    return samples;
  };
  const megabytes = (): number => Math.round(process.memoryUsage.rss() / 2 ** 20);
  await readTimes(300);
  const beforeMegabytes = megabytes();
  const loadStartedAt = performance.now();
  await engine.context.embedder.load();
  const loadMs = performance.now() - loadStartedAt;
  await warm(engine, tools.slice(0, 32));
  const modelMegabytes = megabytes() - beforeMegabytes;
  const [idle, busy]: [number[], number[]] = [[], []];
  for (let spell = 0; spell < 4; spell++) {
    idle.push(...(await readTimes(600)));
    const renamed = tools.slice(0, 48).map((tool) => ({
      ...tool,
      function: { ...tool.function, name: `${tool.function.name}_${spell}` },
    }));
    let isEmbedding = true;
    const embedded = warm(engine, renamed).finally(() => (isEmbedding = false));
    while (isEmbedding) busy.push(...(await readTimes(10)));
    await embedded;
  }
  await engine.close();
  rmSync(home, { recursive: true });
  const [idleMs, busyMs] = [quantile(idle, 0.99), quantile(busy, 0.99)];
  printTable("A read while a catalogue is indexed and embedded (target: 2x)", [
    {
      "idle p99, ms": ms(idleMs),
      "embedding p99, ms": ms(busyMs),
      ratio: times(busyMs / idleMs),
      "memory that the model adds, MB": modelMegabytes,
      "its load, ms": ms(loadMs),
    },
  ]);
}

printMachine();
const hermes = await hermesSet();
const sets = [...publicSets(values.data), hermes, talkSet(hermes.tools)];
const { tools } = sets.reduce((largest, set) => (set.tools.length > largest.tools.length ? set : largest));
const isWanted = (part: string): boolean => (values.only?.split(",") ?? [part]).includes(part);
if (isWanted("reads")) await printReads(tools);
if (isWanted("quality")) await printQuality(sets);
if (isWanted("speed"))
  await printSpeed(
    tools,
    sets.filter((set) => set === hermes || set.tools.length === tools.length),
  );
