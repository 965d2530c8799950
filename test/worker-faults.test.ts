import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { beforeEach, expect, test, vi } from "vitest";
import { WORKER_COUNT } from "../src/main/runtime/pool.js";
import { modelFolder } from "./support/embedding-model.js";
import { scratch, testEngine } from "./support/scratch.js";
import { type Fault, Threads } from "./support/threads.js";
import { TOOLS } from "./support/tool-catalog.js";

const FAULTS = Number(process.env.TALARIA_TEST_FAULTS ?? 8);
const SEED = Number(process.env.TALARIA_TEST_SEED ?? 1);
const LONG_WAIT_MS = 30_000;
const SPEED_UP = 12;
const PATIENCE = { timeout: 100_000, interval: 20 };
const path = await modelFolder();

// The deadlines for a stuck thread are cut short, and the clock runs fast through the pause before a restart.
beforeEach(() => {
  const [realTimeout, realNow] = [setTimeout, performance.now.bind(performance)];
  const shortened = (run: () => void, ms = 0) => realTimeout(run, ms >= LONG_WAIT_MS ? ms / SPEED_UP : ms);
  globalThis.setTimeout = shortened as typeof setTimeout;
  performance.now = () => realNow() * SPEED_UP;
  return () => {
    globalThis.setTimeout = realTimeout;
    performance.now = realNow;
  };
});

async function setUp() {
  const threads = new Threads();
  const lines = Array.from({ length: 100_000 }, (_, at) => `line ${at + 1}`);
  const cwd = scratch({ big: `${lines.join("\n")}\n`, "tree/a": "a needle\n", "tree/b": "hay\n" });
  const engine = await testEngine({ model: path ? { path } : { enabled: false }, search: { timeout_ms: 3_600_000 } });
  const saved: string[] = [];
  const calls: Record<string, (number: number) => Promise<unknown>> = {
    async read(number) {
      const offset = ((number * 7919) % 99_000) + 1;
      const read = { tool: "read", args: { path: `${cwd}/big`, offset, limit: 2 } } as const;
      // One small page alone would not go to a worker.
      const [page] = await engine.batch([read, read]);
      if (page && "error" in page) throw page.error;
      expect(page).toMatchObject({ lines: lines.slice(offset - 1, offset + 1), totalLines: lines.length });
    },
    async search() {
      expect((await engine.search({ pattern: "needle", path: "tree", cwd, mode: "files" })).files).toEqual(["tree/a"]);
    },
    async select(number) {
      const prompt = `What is the weather in city ${number}?`;
      expect((await engine.selectTools({ session: `${number}`, tools: TOOLS, prompt })).listed).toContain("forecast");
    },
    async memory(number) {
      const [scope, text] = [`user${number % 20}`, `The locker code${number}x is on the top shelf`];
      await engine.remember({ scope, text });
      saved.push(text);
      const recalled = await engine.recall({ scope, prompt: `Where is locker code${number}x?` });
      expect(recalled.map((memory) => memory.text)).toContain(text);
    },
  };
  let count = 0;
  /** Every call is right, or names the fault. */
  const outcomeOf = (call: (number: number) => Promise<unknown>) =>
    call(count++).then(
      () => "right",
      (error) => (["lost", "deadline"].includes(error.code) ? error.code : Promise.reject(error)),
    );
  const callAll = () => Promise.all(Object.values(calls).map(outcomeOf));
  async function recovers() {
    await vi.waitUntil(async () => {
      const rounds = await Promise.all(Array.from({ length: WORKER_COUNT }, callAll));
      return rounds.flat().every((outcome) => outcome === "right") && (!path || engine.context.embedder.current());
    }, PATIENCE);
  }
  await recovers();
  return { engine, threads, saved, calls, outcomeOf, callAll, recovers };
}

test("frozen workers fail their calls at the deadline, and are replaced", async () => {
  const { threads, calls, outcomeOf, recovers } = await setUp();
  const frozen = threads.running("pool");
  expect(frozen).toHaveLength(WORKER_COUNT);
  for (const thread of frozen) threads.strike(thread, "freeze");
  await sleep(100);
  expect(await outcomeOf(calls.read as never)).toBe("deadline");
  await recovers();
  await vi.waitUntil(() => threads.running("pool").every((thread) => !frozen.includes(thread)), PATIENCE);
});

test.skipIf(!path).each(["freeze", "kill"] as const)(
  "%s: without its embedder the engine ranks by keyword, and then starts another",
  async (fault) => {
    const { threads, callAll, recovers } = await setUp();
    const [embedder = ""] = threads.running("embedder");
    threads.strike(embedder, fault);
    expect(await callAll()).toEqual(["right", "right", "right", "right"]);
    await vi.waitUntil(async () => (await callAll()) && !threads.running("embedder").includes(embedder), PATIENCE);
    await recovers();
    expect(threads.running("embedder")).toHaveLength(1);
  },
);

test.skipIf(!path)("an embedder that dies while it loads is started again", async () => {
  const threads = new Threads();
  const { embedder } = (await testEngine({ model: { path } })).context;
  const status = embedder.status();
  threads.strike(await vi.waitUntil(() => threads.running("embedder")[0], { ...PATIENCE, interval: 1 }), "kill");
  expect((await status).state).toBe("damaged");
  await vi.waitUntil(() => embedder.current(), PATIENCE);
});

test("threads that are killed or frozen at random points give no wrong result and lose no memory", {
  timeout: 240_000 + FAULTS * 10_000,
}, async () => {
  const { engine, threads, saved, callAll, recovers } = await setUp();
  const plan = fc.record({
    kind: fc.constantFrom("pool", "pool", "pool", path ? "embedder" : "pool"),
    fault: fc.constantFrom<Fault>("kill", "kill", "kill", "freeze"),
    position: fc.nat(),
    delayMs: fc.nat(5),
  });
  const outcomes: string[] = [];
  for (const { kind, fault, position, delayMs } of fc.sample(plan, { seed: SEED, numRuns: FAULTS, unbiased: true })) {
    while (threads.running(kind).length === 0) await callAll();
    const victims = threads.running(kind);
    const strike = sleep(delayMs).then(() => threads.strike(victims[position % victims.length] as string, fault));
    const [first, second] = await Promise.all([callAll(), callAll(), strike]);
    outcomes.push(...first, ...second);
  }
  await recovers();
  const { memories: kept } = await engine.lanes.memory.list({ limit: saved.length });
  expect(new Set(kept.map(({ text }) => text))).toEqual(new Set(saved));
  const failed = outcomes.filter((outcome) => outcome !== "right").length;
  console.log(`${FAULTS} faults, seed ${SEED}: ${failed} of ${outcomes.length} calls failed with a code`);
  await engine.close();
  await vi.waitUntil(() => threads.running("pool").length + threads.running("embedder").length === 0, PATIENCE);
});
