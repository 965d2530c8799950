import { setMaxListeners } from "node:events";
import { truncateSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import Database from "libsql";
import { expect, test, vi } from "vitest";
import type { Engine } from "../src/main/engine.js";
import { Kind } from "../src/main/hosts/sidecar/generated/kind.js";
import { Server } from "../src/main/hosts/sidecar/server.js";
import { encodeFrame, FrameReader, type Message } from "../src/main/hosts/sidecar/wire.js";
import { WORKER_COUNT } from "../src/main/runtime/pool.js";
import { latch } from "../src/main/scheduler/waiting.js";
import { talaria } from "./support/cli.js";
import { scratch, testEngine } from "./support/scratch.js";
import { tool } from "./support/tool-catalog.js";

const QUEUE = 4096;
const MB = 2 ** 20;
// Processor time, which a busy machine does not stretch.
const MAX_CPU_MS = 2000;
const MAX_GROWTH_BYTES = 256 * MB;
const HUGE = Buffer.alloc(100 * MB, "a ").toString("latin1");

const text = (length: number) => HUGE.slice(0, length);
const select = (engine: Engine, tools: unknown[]) => engine.selectTools({ session: "s", prompt: "go", tools });
const search = (engine: Engine, args: object) => engine.search({ pattern: "a", path: scratch(), ...args });
const shell = (engine: Engine, args: object) => engine.shell({ session: "s", command: "true", ...args });
const remember = (engine: Engine, args: object) => engine.remember({ scope: "s", text: "a note", ...args });

/** What is limited, the limit, how many times over it the test goes too, and a call with input of a given size. */
const LIMITS: [string, number, number, (engine: Engine, size: number) => Promise<unknown>][] = [
  ["a search pattern", 100_000, 1000, (engine, size) => search(engine, { pattern: text(size) })],
  ["a search glob", 100_000, 1000, (engine, size) => search(engine, { glob: text(size) })],
  ["a search path", 100_000, 1000, (engine, size) => search(engine, { path: text(size) })],
  ["lines of context", 10_000, 1000, (engine, context) => search(engine, { context })],
  ["a search offset", 1_000_000, 1000, (engine, offset) => search(engine, { offset })],
  ["a command", MB, 100, (engine, size) => shell(engine, { command: text(size) })],
  ["a command in a terminal", 128 * 1024, 7, (engine, size) => shell(engine, { command: text(size), tty: true })],
  ["input to a terminal", 1000, 100_000, (engine, size) => shell(engine, { stdin: text(size), tty: true })],
  ["a batch", 16, 100_000, (engine, size) => engine.batch(Array(size).fill({ tool: "read", args: { path: "a" } }))],
  ["a memory", 100_000, 1000, (engine, size) => remember(engine, { text: `${text(size - 1)}.` })],
  ["a scope", 512, 100_000, (engine, size) => remember(engine, { scope: text(size) })],
  ["an id", 512, 100_000, (engine, size) => remember(engine, { id: text(size) })],
  ["metadata", 16_000, 1000, (engine, size) => remember(engine, { metadata: { note: text(size) } })],
  ["results of a recall", 200, 1000, (engine, limit) => engine.recall({ scope: "s", prompt: "a", limit })],
  ["a rule", 300, 300_000, (engine, size) => engine.lanes.rules.add({ scope: "s", text: `${text(size - 1)}.` })],
  ["tools in a catalogue", 10_000, 500, (engine, size) => select(engine, Array(size).fill(tool("a", "b")))],
  [
    "characters in a catalogue",
    32_000_000,
    100,
    (engine, size) =>
      select(
        engine,
        Array.from({ length: 100 }, (_, at) => tool(`t${at}`, text(size / 100))),
      ),
  ],
];

async function underCaps<Result>(work: () => Promise<Result>): Promise<Result> {
  const [cpu, peakKb] = [process.cpuUsage(), process.resourceUsage().maxRSS];
  const result = await work();
  const { user, system } = process.cpuUsage(cpu);
  expect((user + system) / 1000).toBeLessThan(MAX_CPU_MS);
  expect((process.resourceUsage().maxRSS - peakKb) * 1024).toBeLessThan(MAX_GROWTH_BYTES);
  return result;
}

test.each(LIMITS)("%s past %i is refused, just past it and %i times over", async (_, limit, times, call) => {
  const engine = await testEngine({ model: { enabled: false } });
  for (const size of [limit + 1, limit * times]) {
    const error = await underCaps(() => call(engine, size).catch((thrown) => thrown));
    expect(["invalid_argument", "too_large"]).toContain(error.code);
    expect(error.message.length).toBeLessThan(500);
    expect(error.message).toMatch(/\d/);
  }
});

test.each<[string, (engine: Engine) => Promise<unknown>]>([
  ["classify", (engine) => engine.classify(HUGE)],
  ["selectTools", (engine) => engine.selectTools({ session: "s", prompt: HUGE, tools: [tool("a", "b")] })],
  ["recall", (engine) => remember(engine, {}).then(() => engine.recall({ scope: "s", prompt: HUGE }))],
  ["a task label", (engine) => engine.lanes.task.label({ prompt: HUGE })],
  ["rule detection", (engine) => engine.lanes.rules.learn({ scope: "s", platform: "cli", session: "s", text: HUGE })],
])("%s reads only a part of a text of 100 MB", async (_, call) => {
  const engine = await testEngine({ model: { enabled: false } });
  expect(await underCaps(() => call(engine))).toBeDefined();
});

test.each([
  ["memories/MEMORY.md", 16, ["memory", "list"]],
  ["export.jsonl", 400, ["memory", "import", "FILE"]],
  ["tools.json", 64, ["index", "--tools", "FILE"]],
])("%s past %i MB is refused", (name, limitMb, args) => {
  const home = scratch({ [name]: "" });
  const file = join(home, name);
  for (const bytes of [limitMb * MB + 1, 8192 * MB]) {
    truncateSync(file, bytes);
    const command = args.map((word) => (word === "FILE" ? file : word));
    const { status, stderr } = talaria(home, command, { NODE_OPTIONS: "--max-old-space-size=64" });
    expect([status, stderr]).toEqual([1, expect.stringContaining(`${file} is over`)]);
  }
});

const times = <Item>(length: number, make: (position: number) => Item) => Array.from({ length }, (_, at) => make(at));
const codeOf = (call: Promise<unknown>) =>
  call.then(
    () => "done",
    (error) => error.code,
  );
const tally = (words: string[]) =>
  Object.fromEntries([...new Set(words)].map((word) => [word, words.filter((other) => other === word).length]));
const task = ({ context }: Engine, priority: "urgent" | "scoring" | "background") =>
  context.pool.run("index", "modifiedTimes", [], { priority });

/** What queues, how many of its calls are taken at once, and one call. */
test.each<[string, number, (engine: Engine) => Promise<unknown>]>([
  ["urgent tasks", QUEUE + WORKER_COUNT, (engine) => task(engine, "urgent")],
  ["scoring tasks", QUEUE + 3, (engine) => task(engine, "scoring")],
  ["background tasks", QUEUE + 2, (engine) => task(engine, "background")],
  ["a session's reads", QUEUE + WORKER_COUNT, (engine) => engine.read({ path: import.meta.filename, limit: 1 })],
  ["a session's searches", QUEUE + 8, ({ scheduler }) => scheduler.searching({}, async () => undefined)],
])("%s past %i are refused, and the others are served", async (_, limit, call) => {
  const engine = await testEngine({ model: { enabled: false } });
  await vi.waitUntil(() => engine.context.pool.start().idleThreads === WORKER_COUNT, 60_000);
  const outcomes = await Promise.all(times(2 * limit, () => codeOf(call(engine))));
  expect(tally(outcomes)).toEqual({ done: limit, busy: limit });
  expect(await codeOf(call(engine))).toBe("done");
});

test.each([
  ["waiting in one session", QUEUE, () => "one"],
  ["running", 256, String],
])("commands %s past %i are refused", async (_, limit, sessionOf) => {
  const engine = await testEngine();
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  const run = (at: number) => codeOf(engine.shell({ session: sessionOf(at), command: "exec sleep 300" }, stop));
  const taken = times(limit, run);
  expect(await run(limit)).toBe("busy");
  stop.abort();
  expect(tally(await Promise.all(taken))).toEqual({ cancelled: limit });
  expect((await shell(engine, {})).exitCode).toBe(0);
});

test.each<[string, number, number, (engine: Engine, session: string, work: () => Promise<void>) => Promise<void>]>([
  ["searches", 16, 8, ({ scheduler }, session, work) => scheduler.searching({ session }, work)],
  ["admitted commands", 64, 16, ({ scheduler }, session, work) => scheduler.command({ session, readOnly: {} }, work)],
])("%s run %i at once, and %i for a session", async (_, total, perSession, call) => {
  const engine = await testEngine();
  const [released, release] = latch();
  const started: string[] = [];
  const start = (session: string) =>
    call(engine, session, () => {
      started.push(session);
      return released;
    });
  const calls = [...times(100, () => start("one")), ...times(100, (at) => start(`${at}`))];
  await nextTurn();
  expect([started.length, tally(started).one]).toEqual([total, perSession]);
  release();
  await Promise.all(calls);
  expect(started).toHaveLength(200);
});

test("writes past 4096 that wait for a lock are refused at once, and the others are saved", async () => {
  const { store } = (await testEngine()).context;
  await store.read(() => undefined);
  const other = new Database(store.path);
  other.exec("BEGIN IMMEDIATE");
  const write = () => codeOf(store.write((sql) => sql.run("INSERT INTO memory_files VALUES ('')")));
  const taken = times(QUEUE, write);
  expect(await write()).toBe("store_locked");
  other.exec("ROLLBACK");
  expect(tally(await Promise.all(taken))).toEqual({ done: QUEUE });
});

test("the sidecar refuses requests past 4096 open ones, and answers the others", async () => {
  const [input, output, reader] = [new PassThrough(), new PassThrough(), new FrameReader()];
  const replies: Message[] = [];
  output.on("data", (chunk) => replies.push(...[...reader.push(chunk)].filter(({ id }) => id > 0)));
  const serving = new Server(scratch(), output).serve(input);
  input.write(
    Buffer.concat(times(QUEUE + 10, (at) => encodeFrame({ id: at + 1, kind: Kind.Request, method: "settings" }))),
  );
  await vi.waitUntil(() => replies.length === QUEUE + 10, 60_000);
  input.destroy();
  await serving;
  expect(tally(replies.map(({ fields }) => (fields as { code?: string }).code ?? "done"))).toEqual({
    done: QUEUE,
    busy: 10,
  });
});
