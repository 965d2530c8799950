import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { systemCode } from "../src/common/errors.js";
import { Pool, WORKER_COUNT } from "../src/main/runtime/pool.js";
import { StatefulWorker } from "../src/main/runtime/stateful-worker.js";
import { modelFolder } from "./support/embedding-model.js";
import { scratch, testEngine } from "./support/scratch.js";
import { type Fault, failNewThreads, type Kind, Threads } from "./support/threads.js";
import { TOOLS } from "./support/tool-catalog.js";

const FAULTS = Number(process.env.TALARIA_TEST_FAULTS ?? 24);
const SEED = Number(process.env.TALARIA_TEST_SEED ?? 1);
/** Loading the model again takes as long as twenty faults in the pool. */
const EMBEDDER_EVERY = 20;
const TRIES_PER_FAULT = 10;
const SPEED_UP = 12;
const PATIENCE = { timeout: 100_000, interval: 20 };
const OWNERS = { pool: /runtime.pool\.ts/, embedder: /runtime.stateful-worker\.ts/ };
const FAULT_CODES = ["lost", "deadline"];
const path = await modelFolder();

/** The deadlines that are running, with the kind of thread that each guards. */
const deadlines = new Map<unknown, { kind: Kind; run(): void }>();

// No deadline passes unless a test says so, and the clock runs fast through the pause before a restart.
beforeEach(() => {
  const [realSet, realClear, realNow] = [setTimeout, clearTimeout, performance.now.bind(performance)];
  vi.stubGlobal("setTimeout", (run: () => void, ms = 0) => {
    const timer = realSet(run, ms);
    const caller = new Error().stack?.split("\n")[2] ?? "";
    for (const kind of ["pool", "embedder"] as const)
      if (OWNERS[kind].test(caller)) deadlines.set(timer, { kind, run });
    return timer;
  });
  vi.stubGlobal("clearTimeout", (timer: NodeJS.Timeout) => {
    deadlines.delete(timer);
    realClear(timer);
  });
  performance.now = () => realNow() * SPEED_UP;
  return () => {
    vi.unstubAllGlobals();
    performance.now = realNow;
  };
});

/** Lets the deadlines pass that are running now, but for those of calls that soon end by themselves. */
async function passDeadlines(wanted: Kind) {
  const running = [...deadlines].filter(([, { kind }]) => kind === wanted);
  await sleep(50);
  for (const [timer, { run }] of running) if (deadlines.has(timer)) run();
}

/** Counts the calls to each kind of thread that a fault has broken. */
function countBroken() {
  const broken = { pool: 0, embedder: 0 };
  for (const [kind, owner, name] of [
    ["pool", Pool.prototype, "run"],
    ["embedder", StatefulWorker.prototype, "call"],
  ] as const) {
    const real = Reflect.get(owner, name);
    onTestFinished(() => void Reflect.set(owner, name, real));
    Reflect.set(owner, name, function (this: unknown, ...args: unknown[]) {
      return real.apply(this, args).catch((error: unknown) => {
        if (FAULT_CODES.includes(systemCode(error) ?? "")) broken[kind]++;
        throw error;
      });
    });
  }
  return broken;
}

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
      (error) => (FAULT_CODES.includes(error.code) ? error.code : Promise.reject(error)),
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
  const outcomes = new Set<string>();
  await vi.waitUntil(async () => {
    void outcomeOf(calls.read as never).then((outcome) => outcomes.add(outcome));
    await passDeadlines("pool");
    return threads.running("pool").every((thread) => !frozen.includes(thread));
  }, PATIENCE);
  expect(outcomes).toContain("deadline");
  await recovers();
});

test.skipIf(!path).each(["freeze", "kill"] as const)(
  "%s: without its embedder the engine ranks by keyword, and then starts another",
  async (fault) => {
    const { threads, callAll, recovers } = await setUp();
    const [embedder = ""] = threads.running("embedder");
    threads.strike(embedder, fault);
    const rounds: Promise<string[]>[] = [];
    await vi.waitUntil(async () => {
      rounds.push(callAll());
      if (fault === "freeze") await passDeadlines("embedder");
      return !threads.running("embedder").includes(embedder);
    }, PATIENCE);
    expect(new Set((await Promise.all(rounds)).flat())).toEqual(new Set(["right"]));
    await recovers();
    expect(threads.running("embedder")).toHaveLength(1);
  },
);

test.skipIf(!path)("an embedder that dies while it loads is started again", async () => {
  const { embedder } = (await testEngine({ model: { path } })).context;
  const mend = failNewThreads();
  expect((await embedder.status()).state).toBe("damaged");
  mend();
  await vi.waitUntil(() => embedder.current(), PATIENCE);
});

test("threads that are killed or frozen in mid-call give no wrong result and lose no memory", {
  timeout: 240_000 + FAULTS * 5000,
}, async () => {
  const broken = countBroken();
  const { engine, threads, saved, callAll, recovers } = await setUp();
  const plan = fc.record({ fault: fc.constantFrom<Fault>("kill", "kill", "freeze"), position: fc.nat(100) });
  const outcomes: string[] = [];
  const landed = { pool: 0, embedder: 0 };

  async function land(kind: Kind, fault: Fault, position: number) {
    for (let attempt = position; ; attempt++) {
      const victims = kind === "pool" || engine.context.embedder.current() ? threads.running(kind) : [];
      const victim = victims[attempt % victims.length];
      if (!victim) await sleep(5);
      else if (await threads.strikeAtWork(kind, victim, fault)) return victim;
    }
  }

  async function strikeUnderLoad(kind: Kind, fault: Fault, position: number) {
    let isOver = false;
    const striking = async () => {
      const victim = await land(kind, fault, position);
      isOver = true;
      if (fault === "freeze") await passDeadlines(kind);
      await vi.waitUntil(() => !threads.running(kind).includes(victim), PATIENCE);
    };
    const calling = async () => {
      while (!isOver) outcomes.push(...(await callAll()));
    };
    await Promise.all([striking(), calling(), calling()]);
  }

  for (const [at, { fault, position }] of fc.sample(plan, { seed: SEED, numRuns: FAULTS, unbiased: true }).entries()) {
    const kind = path && at % EMBEDDER_EVERY === 0 ? "embedder" : "pool";
    const before = broken[kind];
    // From Node 22 on, a killed thread runs on for a moment, and its task may still answer. That fault does not count.
    for (let tries = 0; tries < TRIES_PER_FAULT && broken[kind] === before; tries++)
      await strikeUnderLoad(kind, fault, position);
    await vi.waitFor(() => expect(broken[kind], `fault ${at} broke no call`).toBeGreaterThan(before), PATIENCE);
    landed[kind]++;
  }
  await recovers();
  const { memories: kept } = await engine.lanes.memory.list({ limit: saved.length });
  expect(new Set(kept.map(({ text }) => text))).toEqual(new Set(saved));
  const failed = outcomes.filter((outcome) => outcome !== "right").length;
  const where = `${landed.pool} in the pool and ${landed.embedder} in the embedder`;
  console.log(`Seed ${SEED}, faults in mid-call: ${where}. ${failed} of ${outcomes.length} calls failed with a code`);
  await engine.close();
  await vi.waitUntil(() => threads.running("pool").length + threads.running("embedder").length === 0, PATIENCE);
});
