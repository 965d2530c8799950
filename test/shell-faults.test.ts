import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import fc from "fast-check";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { builtFile } from "../src/common/package.js";
import type { Settings } from "../src/main/index.js";
import { OutputWindow } from "../src/main/lanes/shell/output-window.js";
import { signal } from "../src/main/runtime/shell/process-tree.js";
import { descendants, isRunning, processes } from "./support/processes.js";
import { scratch, testEngine } from "./support/scratch.js";

const PATIENT = { timeout: 20_000 };
// TALARIA_TEST_FAULTS=1000 makes the long run.
const FAULTS = Number(process.env.TALARIA_TEST_FAULTS ?? 100);

afterEach(() => vi.unstubAllEnvs());

/** An engine whose shells can be told from any other's, by the folder in their command line. */
async function start(settings?: Settings) {
  const [work, temporary] = [scratch(), scratch()];
  const engine = await testEngine(settings);
  vi.stubEnv("TMPDIR", temporary);
  const run = (command: string, session = "a", timeoutMs?: number) => engine.shell({ session, command, timeoutMs });
  const shells = () => descendants(process.pid).filter(({ command }) => command.includes(temporary));
  await run(`cd ${work}; export KEPT=1`);
  return { engine, work, temporary, run, shells };
}

test("a shell that is killed mid-call loses that command alone, and leaves none of it running", async () => {
  const { run, work, shells } = await start();
  const running = run("echo once >>runs; sleep 300 & echo $! >pid; wait");
  await expect.poll(() => readFileSync(join(work, "pid"), "utf8"), PATIENT).toMatch(/\n/);
  for (const { pid, parent } of shells()) if (parent === process.pid) process.kill(pid, "SIGKILL");
  await expect(running).rejects.toMatchObject({ code: "lost" });
  expect(isRunning(Number(readFileSync(join(work, "pid"), "utf8")))).toBe(false);
  expect((await run("cat runs; echo $KEPT")).output).toBe("once\n1\n");
});

test.each(["SIGKILL", "SIGSTOP"] as const)("%s to an idle shell costs no command", async (name) => {
  const { run, shells } = await start();
  await expect.poll(() => shells().length, PATIENT).toBe(3);
  for (const { pid } of shells()) signal(pid, name);
  expect(await run("echo once >>runs; cat runs; echo $KEPT")).toMatchObject({ output: "once\n1\n", exitCode: 0 });
});

test("where there is no /proc, `ps` finds what a command has started in other groups", async () => {
  const { run } = await start();
  const platform = vi.spyOn(process, "platform", "get").mockReturnValue("darwin");
  onTestFinished(() => platform.mockRestore());
  const { output, timedOut } = await run("set -m; sleep 300 & echo $!; set +m; wait", "a", 1000);
  expect([timedOut, Number(output) > 0, isRunning(Number(output))]).toEqual([true, true, false]);
});

test("a command that is stopped meets its time limit", async () => {
  const { run } = await start();
  expect(await run("kill -STOP 0; echo no", "a", 300)).toMatchObject({ timedOut: true, output: "" });
  expect((await run("echo $KEPT")).output).toBe("1\n");
});

test(
  "kills and freezes at random points hang nothing, and run nothing twice",
  async () => {
    const { engine, run, work, temporary, shells } = await start();
    const fault = fc.record({
      name: fc.constantFrom<NodeJS.Signals>("SIGKILL", "SIGKILL", "SIGKILL", "SIGTERM", "SIGSTOP"),
      victim: fc.nat(2),
      afterMs: fc.nat(6),
    });
    const succeeded: string[] = [];
    for (const [round, { name, victim, afterMs }] of fc.sample(fault, { seed: 1, numRuns: FAULTS }).entries()) {
      // The last round's signal may strike only now.
      await expect.poll(async () => (await run("echo $KEPT")).output, PATIENT).toBe("1\n");
      const target = shells()[victim]?.pid;
      const running = run(`echo ${round} >>runs; sleep 0.003; echo ${round}`, "a", 700).catch((error) => error);
      if (afterMs > 0) await sleep(afterMs);
      if (target) signal(target, name);
      const result = await running;
      if (result instanceof Error) expect(result).toMatchObject({ code: "lost" });
      else if (result.exitCode === 0) succeeded.push(result.output.trim());
      else expect([124, 137, 143]).toContain(result.exitCode);
    }
    const runs = readFileSync(join(work, "runs"), "utf8").trim().split("\n");
    expect(new Set(runs).size).toBe(runs.length);
    expect(runs).toEqual(expect.arrayContaining(succeeded));
    await engine.close();
    await expect.poll(() => processes().filter(({ command }) => command.includes(temporary)), PATIENT).toEqual([]);
    expect(readdirSync(temporary)).toEqual([]);
  },
  FAULTS * 1500,
);

test("a shell whose pipes are deleted is replaced", async () => {
  const { run, temporary } = await start();
  for (const folder of readdirSync(temporary)) rmSync(join(temporary, folder), { recursive: true });
  expect((await run("echo $KEPT")).output).toBe("1\n");
  expect((await run(`rm -r ${temporary}/*; echo done`)).output).toBe("done\n");
  expect((await run("echo $KEPT")).output).toBe("1\n");
});

test("with nowhere to make pipes, a command is declined with the cause", async () => {
  const { run, temporary } = await start();
  vi.stubEnv("TMPDIR", join(temporary, "absent"));
  await expect(run("true", "b")).rejects.toMatchObject({
    code: "declined",
    message: expect.stringContaining("absent"),
  });
});

test("an idle shell is retired, and its session keeps its cwd and exports", async () => {
  const { run, work, shells } = await start({ shell: { idle_ms: 20 } });
  await expect.poll(shells, PATIENT).toEqual([]);
  expect((await run("pwd; echo $KEPT")).output).toBe(`${work}\n1\n`);
});

test("50 sessions keep their own state, with flat processes and descriptors", async () => {
  const { engine, run, shells } = await start();
  const sessions = Array.from({ length: 50 }, (_, number) => `s${number}`);
  const converse = (rounds: number) =>
    Promise.all(
      sessions.map(async (session) => {
        await run(`export NAME=${session}`, session);
        for (let round = 0; round < rounds; round++) {
          expect((await run(`echo $NAME; export ROUND=${round}`, session)).output).toBe(`${session}\n`);
        }
      }),
    );
  await converse(1);
  await expect.poll(() => shells().length, PATIENT).toBe(3 * 51);
  const descriptors = readdirSync("/dev/fd").length;
  await converse(20);
  await expect.poll(() => shells().length, PATIENT).toBe(3 * 51);
  // The pool's workers may still have been loading their files at the first count.
  expect(readdirSync("/dev/fd").length).toBeLessThan(descriptors + 25);
  for (let number = 0; number < 30; number++) await run("true", `passing${number}`);
  await expect.poll(() => engine.lanes.shell.status(), PATIENT).toEqual({ shells: 64, idle: 64 });
}, 120_000);

test.each(["is killed", "ends without closing"])("a program that %s leaves only its users' jobs", async (how) => {
  const [work, temporary] = [scratch(), scratch()];
  const script = `
    const { createEngine } = await import(${JSON.stringify(pathToFileURL(builtFile("main/index.js")))});
    const engine = await createEngine({ home: "home" });
    await engine.shell({ session: "a", command: "sleep 300 & echo $! >job" });
    await engine.shell({ session: "b", command: "true" });
    await engine.shell({ session: "a", command: "sleep 300 & echo $! >mid; ${how === "is killed" ? "wait" : "kill $!"}" });`;
  const env = { ...process.env, TMPDIR: temporary };
  const program = spawn(process.execPath, ["--input-type=module", "-e", script], { cwd: work, env, stdio: "ignore" });
  const exited = once(program, "exit");
  const pidIn = (name: string) => (existsSync(join(work, name)) ? Number(readFileSync(join(work, name), "utf8")) : 0);
  onTestFinished(() => void (pidIn("job") && signal(pidIn("job"), "SIGKILL")));
  await expect.poll(() => pidIn("mid"), PATIENT).toBeGreaterThan(0);
  if (how === "is killed") program.kill("SIGKILL");
  await exited;
  await expect.poll(() => processes().filter(({ command }) => command.includes(temporary)), PATIENT).toEqual([]);
  expect([isRunning(pidIn("job")), isRunning(pidIn("mid")), readdirSync(temporary)]).toEqual([true, false, []]);
});

test.for(["the warm bash", "its command", "rg", "rg's shell"])(
  "%s ends with a program that is killed, even while stopped",
  async (victim) => {
    const work = scratch({ "tree/a": "text" });
    // rg waits for ever on this config file.
    execFileSync("mkfifo", [join(work, "pipe")]);
    const script = `
      const { createEngine } = await import(${JSON.stringify(pathToFileURL(builtFile("main/index.js")))});
      const engine = await createEngine({ home: "home" });
      await Promise.all([engine.search({ pattern: "a", path: "tree" }), engine.shell({ session: "a", command: "sleep 300" })]);`;
    const env = { ...process.env, RIPGREP_CONFIG_PATH: join(work, "pipe") };
    const program = spawn(process.execPath, ["--input-type=module", "-e", script], { cwd: work, env, stdio: "ignore" });
    onTestFinished(() => void program.kill("SIGKILL"));
    const { all, pids } = await vi.waitUntil(() => {
      const all = descendants(program.pid as number);
      const find = (pattern: RegExp) => all.find(({ command }) => pattern.test(command));
      const [bash, sleeper, rg] = [find(/--norc/), find(/^sleep 300/), find(/bin\/rg /)];
      const pids = { "the warm bash": bash?.pid, "its command": sleeper?.pid, rg: rg?.pid, "rg's shell": rg?.parent };
      return Object.values(pids).every(Boolean) && { all, pids: pids as Record<string, number> };
    }, PATIENT);
    const left = () => all.filter(({ pid }) => isRunning(pid));
    onTestFinished(() => left().forEach(({ pid }) => void signal(pid, "SIGKILL")));
    signal(pids[victim] as number, "SIGSTOP");
    program.kill("SIGKILL");
    await expect.poll(left, PATIENT).toEqual([]);
  },
);

test("the output window keeps whole characters from both ends, and counts the rest, however it is fed", () => {
  const limit = fc.nat(40);
  const property = fc.property(
    fc.string({ unit: "binary", maxLength: 200, size: "max" }),
    limit,
    limit,
    fc.integer({ min: 1, max: 30 }),
    (text, headBytes, tailBytes, step) => {
      const bytes = Buffer.from(text);
      const window = new OutputWindow(headBytes, tailBytes);
      for (let at = 0; at < bytes.length; at += step) window.add(bytes.subarray(at, at + step));
      const { head, tail, omittedBytes, omittedCharacters } = window.finish();
      expect([text.startsWith(head.toString()), text.endsWith(tail.toString())]).toEqual([true, true]);
      expect(head.length + tail.length).toBeLessThanOrEqual(headBytes + tailBytes);
      expect(head.length + tail.length).toBeGreaterThanOrEqual(Math.min(bytes.length, headBytes + tailBytes - 6));
      expect(head.length + tail.length + omittedBytes).toBe(bytes.length);
      expect([...`${head}${tail}`].length + omittedCharacters).toBe([...text].length);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});
