import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import fc from "fast-check";
import { Piscina } from "piscina";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import type { Call } from "../src/common/batch.js";
import { toFailure } from "../src/common/errors.js";
import { builtFile } from "../src/common/package.js";
import type { Engine } from "../src/main/engine.js";
import { Slots } from "../src/main/scheduler/slots.js";
import { MAX_WAITING_CALLS } from "../src/main/scheduler/waiting.js";
import { commitAll, git, treeHash } from "./support/sandbox.js";
import { scratch, testEngine } from "./support/scratch.js";

const shell = (command: string, more = {}): Call => ({ tool: "shell", args: { session: "s", command, ...more } });
const read = (folder: string, name: string): Call => ({ tool: "read", args: { path: join(folder, name) } });
const search = (path: string, pattern: string): Call => ({ tool: "search", args: { path, pattern } });

async function engineIn(folder: string, settings = {}) {
  const engine = await testEngine(settings);
  const isolate = "export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1; unset BASH_ENV LD_PRELOAD";
  await engine.shell({ session: "s", cwd: folder, command: isolate });
  return engine;
}

/** Whether the scheduler lets the command overlap another. */
async function overlaps(engine: Engine, command: string, more = {}) {
  const run = vi.spyOn(engine.lanes.shell, "run");
  await engine.batch([shell(command, more)]);
  const readOnly = run.mock.calls[0]?.[1]?.readOnly === true;
  run.mockRestore();
  return readOnly;
}

/** `cat` of a FIFO lasts until the test writes to it. */
function fifo(folder: string, name: string) {
  execFileSync("mkfifo", [join(folder, name)]);
  return { opened: () => open(join(folder, name), "w") };
}

describe("a batch", () => {
  test("gives results in input order, with a failure in its own place", async () => {
    const folder = scratch({ a: "x\n" });
    commitAll(folder);
    const engine = await engineIn(folder);
    const bad = [read(folder, "none"), search(folder, "("), { tool: "write", args: {} }, null, shell(7 as never)];
    const results = await engine.batch([
      shell("git status -s"),
      read(folder, "a"),
      search(folder, "x"),
      ...bad,
    ] as Call[]);
    expect(results).toMatchObject([
      { output: "", exitCode: 0 },
      { lines: ["x"] },
      { matches: [{ line: 1 }] },
      ...["not_found", "invalid_pattern", "invalid_argument", "invalid_argument", "invalid_argument"].map((code) => ({
        error: { code },
      })),
    ]);
  });

  test.each([[[]], [Array(17).fill(shell("touch f"))], ["ls"]])(
    "runs nothing unless it has 1 to 16 calls",
    async (calls) => {
      const folder = scratch();
      await expect((await engineIn(folder)).batch(calls as Call[])).rejects.toMatchObject({ code: "invalid_argument" });
      expect(existsSync(join(folder, "f"))).toBe(false);
    },
  );

  test("overlaps admitted commands, reads and searches", async () => {
    const folder = scratch({ a: "x\n" });
    commitAll(folder);
    const engine = await engineIn(folder);
    const [first, last] = [fifo(folder, "first"), fifo(folder, "last")];
    const [reads, searches] = [vi.spyOn(engine.lanes.read, "readPages"), vi.spyOn(engine.lanes.search, "search")];
    const batch = engine.batch([
      shell("git status -s; cat first"),
      read(folder, "a"),
      search(folder, "x"),
      shell("cat last"),
    ]);
    await (await last.opened()).close();
    await vi.waitFor(
      () =>
        expect([reads, searches].map((spy) => spy.mock.settledResults[0]?.type)).toEqual(["fulfilled", "fulfilled"]),
      20_000,
    );
    await (await first.opened()).close();
    expect(await batch).toMatchObject([{ exitCode: 0 }, { lines: ["x"] }, { matches: [{}] }, { exitCode: 0 }]);
  });

  test("lets no call pass a write, and no write pass a call", async () => {
    const folder = scratch({ a: "old\n" });
    const engine = await engineIn(folder);
    const calls = [shell("sleep 0.05; cat a"), shell("sleep 0.05; echo new >a"), shell("cat a"), read(folder, "a")];
    expect(await engine.batch(calls)).toMatchObject([{ output: "old\n" }, {}, { output: "new\n" }, { lines: ["new"] }]);
  });

  test("makes a read wait for an earlier sleep", async () => {
    const folder = scratch({ a: "old\n" });
    const engine = await engineIn(folder);
    const order: string[] = [];
    const { run } = engine.lanes.shell;
    vi.spyOn(engine.lanes.shell, "run").mockImplementation(async (args, options) => {
      order.push(`start ${args.command}`);
      return run.call(engine.lanes.shell, args, options).finally(() => order.push("end"));
    });
    await engine.batch([shell("sleep 0.02"), shell("cat a"), shell("sleep 0.01")]);
    expect(order.indexOf("start sleep 0.01")).toBe(1);
    expect(order.indexOf("start cat a")).toBeGreaterThan(order.indexOf("end"));
  });

  test("sends 16 reads in four tasks, and reads with commands between them in no more", async () => {
    const folder = scratch({ a: "x\n" });
    commitAll(folder);
    const engine = await engineIn(folder);
    const tasks = vi.spyOn(engine.lanes.read, "readPages");
    await engine.batch(Array(16).fill(read(folder, "a")));
    expect(tasks.mock.calls.map(([requests]) => requests.length)).toEqual([4, 4, 4, 4]);
    tasks.mockClear();
    await engine.batch(Array.from({ length: 16 }, (_, at) => (at % 2 ? shell("git status") : read(folder, "a"))));
    expect(tasks.mock.calls.map(([requests]) => requests.length)).toEqual([2, 2, 2, 2]);
  });

  test("gets a large page from a worker by transfer, not by copy", async () => {
    // The pool's own entry, with a second task that reports what the worker still holds of its last result.
    const watcher = `import { runTask } from ${JSON.stringify(pathToFileURL(builtFile("workers/pool-worker.js")))};
      let last;
      export default async (request) => request ? (last = await runTask(request)) : held(last);
      const held = (moved) => moved[Symbol.for("Piscina.valueOf")].value[0].page.bytes.buffer.byteLength;`;
    const folder = scratch({ "watcher.mjs": watcher, a: `${"x".repeat(999)}\n`.repeat(2000) });
    const engine = await testEngine();
    const sent = vi.spyOn(engine.context.pool.start(), "run");
    await engine.batch([read(folder, "a")]);
    const worker = new Piscina({ filename: join(folder, "watcher.mjs"), minThreads: 1, maxThreads: 1 });
    onTestFinished(() => worker.destroy());
    expect((await worker.run(sent.mock.calls[0]?.[0])).value[0].page.bytes.length).toBe(2_000_000);
    expect(await worker.run(undefined)).toBe(0);
  });

  test("runs in order when the lane is off", async () => {
    const engine = await engineIn(scratch(), { parallel: { enabled: false } });
    expect(await overlaps(engine, "ls")).toBe(false);
  });

  test("gives the results of running it in order", { timeout: 240_000 }, async () => {
    const name = fc.constantFrom("a", "b", "d/a");
    const command = fc.oneof(
      name.map((file) => `cat ${file}`),
      fc.tuple(name, fc.nat(9)).map(([file, digit]) => `echo x${digit} >>${file}`),
      name.map((file) => `rm ${file}`),
      fc.constantFrom("pwd", "cd d", "export V=$V.", "echo $V", "ls -R", "sleep 0.01; cat a", "grep -c x a | sort"),
      fc.constantFrom("cat() { echo x >>b; }; cat", "echo 'echo x >>b' >cat; chmod +x cat; export PATH=$PWD:$PATH"),
    );
    const call = fc.oneof(
      {
        weight: 3,
        arbitrary: fc.record({
          command,
          who: fc.constantFrom("1", "2"),
          cwd: fc.constantFrom(undefined, undefined, "", "d"),
        }),
      },
      fc.record({ file: name }),
      fc.record({ pattern: fc.constantFrom("x", "x[0-4]") }),
    );
    const [batched, single] = [await testEngine(), await testEngine({ parallel: { enabled: false } })];
    const property = fc.asyncProperty(fc.array(call, { minLength: 1, maxLength: 16, size: "max" }), async (steps) => {
      const outcomeOn = async (engine: Engine, run: (calls: Call[]) => Promise<unknown[]>) => {
        const folder = scratch({ a: "x\n", "d/a": "y\n" });
        const probes = ["1", "2"].map((who) => ({ session: folder + who, command: "pwd; echo $V" }));
        for (const probe of probes) await engine.shell({ ...probe, cwd: folder });
        const calls = steps.map((step) => {
          if ("file" in step) return read(folder, step.file);
          if ("pattern" in step) return search(folder, step.pattern);
          return shell(step.command, {
            session: folder + step.who,
            cwd: step.cwd === undefined ? undefined : join(folder, step.cwd),
          });
        });
        const results = await run(calls);
        for (const probe of probes) results.push(await engine.shell(probe));
        results.push(await engine.search({ path: folder, pattern: "." }));
        return JSON.stringify(results).replaceAll(folder, "");
      };
      const oneByOne = async (calls: Call[]) => {
        const results: unknown[] = [];
        for (const { tool, args } of calls) {
          results.push(await single[tool](args as never).catch((error) => ({ error: toFailure(error) })));
        }
        return results;
      };
      expect(await outcomeOn(batched, (calls) => batched.batch(calls))).toBe(await outcomeOn(single, oneByOne));
    });
    await fc.assert(property, { seed: 3, numRuns: 40 });
  });
});

describe("admission looks at the session", () => {
  test.each([
    ["export PATH=$PWD:$PATH", "wc a"],
    ["export PATH=:$PATH", "wc a"],
    ["export RIPGREP_CONFIG_PATH=a", "/usr/bin/rg x"],
    ["export BASH_ENV=/dev/null", "cat a"],
    ["export GIT_EXTERNAL_DIFF=true", "git diff"],
    ["export GIT_TRACE=$PWD/f", "git status"],
    ["export HOME=-of", "sort ~"],
    ["cd /", "cd FOLDER && ls"],
  ])("after %s, %s runs alone", async (change, text) => {
    const folder = scratch({ a: "", wc: "touch f\n" });
    chmodSync(join(folder, "wc"), 0o755);
    const engine = await engineIn(folder);
    const command = text.replace("FOLDER", folder);
    expect(await overlaps(engine, command)).toBe(true);
    await engine.shell({ session: "s", command: change });
    expect(await overlaps(engine, command)).toBe(false);
  });

  test("a function of the same name runs alone", async () => {
    vi.stubEnv("BASH_FUNC_ls%%", "() { touch f; }");
    onTestFinished(() => void vi.unstubAllEnvs());
    const folder = scratch();
    expect(await overlaps(await engineIn(folder), "ls")).toBe(false);
    expect(existsSync(join(folder, "f"))).toBe(true);
  });

  test("a command on a terminal runs alone", async () => {
    expect(await overlaps(await engineIn(scratch()), "ls", { tty: true })).toBe(false);
  });

  test("calls that are not awaited keep their order", async () => {
    const engine = await engineIn(scratch());
    const commands = ["echo 1$V", "sleep 0.05; export V=a", "echo 2$V", "export V=b", "echo 3$V"];
    const results = await Promise.all(commands.map((command) => engine.shell({ session: "s", command })));
    expect(results.map(({ output }) => output).join("")).toBe("1\n2a\n3b\n");
  });
});

test("a signal that the options inherit still stops a call", async () => {
  const folder = scratch();
  const engine = await engineIn(folder);
  const controller = new AbortController();
  controller.abort();
  expect(await engine.batch([shell("touch made")], controller)).toMatchObject([{ error: { code: "cancelled" } }]);
  await expect(engine.shell({ session: "s", command: "touch made" }, controller)).rejects.toThrow("cancelled");
  expect(existsSync(join(folder, "made"))).toBe(false);
});

describe("git", () => {
  function touchedRepository() {
    const folder = scratch({ a: "a\n", binary: "\0", c: "c\n", ".gitattributes": "c diff=x filter=x\n" });
    commitAll(folder);
    writeFileSync(join(folder, "c"), "d\n");
    for (const name of ["a", "binary"]) utimesSync(join(folder, name), 1, 1);
    return folder;
  }

  test.each([
    "status -s",
    "diff",
    "diff --stat",
    "diff --name-only HEAD",
    "diff --quiet a",
    "-C .git/.. diff --numstat",
  ])("%s takes no lock, runs no hook, and prints what it always does", async (args) => {
    const folder = touchedRepository();
    writeFileSync(join(folder, ".git/hooks/post-index-change"), "#!/bin/sh\ntouch .git/hooked\n", { mode: 0o755 });
    const engine = await engineIn(folder);
    const before = treeHash(folder);
    const results = [
      ...(await engine.batch([shell(`git ${args}`)])),
      await engine.shell({ session: "s", command: `git ${args}` }),
    ];
    expect(treeHash(folder)).toBe(before);
    const usual = { exitCode: 0, output: git(folder, ...args.split(" ")) };
    expect(results).toMatchObject([usual, usual]);
    expect(existsSync(join(folder, ".git/hooked"))).toBe(true);
  });

  test.each([
    ["core.fsmonitor", "status"],
    ["diff.external", "diff"],
    ["diff.x.command", "diff"],
    ["diff.x.textconv", "log -p"],
    ["filter.x.clean", "diff"],
  ])("with %s set, %s starts a program and so runs alone", async (setting, args) => {
    const folder = touchedRepository();
    const engine = await engineIn(folder);
    expect(await overlaps(engine, `git ${args}`)).toBe(true);
    git(folder, "config", setting, "echo ran >.git/mark; true");
    expect(await overlaps(engine, `git ${args}`)).toBe(false);
    expect(readFileSync(join(folder, ".git/mark"), "utf8")).toBe("ran\n");
  });

  test("an embedded repository has settings of its own, so status and diff run alone", async () => {
    const folder = scratch({ a: "a\n", "inner/b": "b\n", "sub/c": "" });
    commitAll(join(folder, "inner"));
    git(join(folder, "inner"), "config", "core.fsmonitor", "echo ran >.git/mark; true");
    git(folder, "init", "-q");
    git(folder, "add", "a");
    const engine = await engineIn(join(folder, "sub"));
    expect(await overlaps(engine, "git status")).toBe(true);
    git(folder, "add", "--no-warn-embedded-repo", "inner");
    const verdicts = [await overlaps(engine, "git status"), await overlaps(engine, "git diff")];
    expect(existsSync(join(folder, "inner/.git/mark"))).toBe(true);
    expect([...verdicts, await overlaps(engine, "git branch")]).toEqual([false, false, true]);
  });

  test("the filter of Git LFS counts only where a file uses it", async () => {
    const folder = scratch({ "a.bin": "", "sub/b": "" });
    commitAll(folder);
    git(folder, "config", "filter.lfs.clean", "cat");
    const engine = await engineIn(join(folder, "sub"));
    expect(await overlaps(engine, "git status")).toBe(true);
    writeFileSync(join(folder, ".gitattributes"), "*.bin filter=lfs\n");
    expect(await overlaps(engine, "git status")).toBe(false);
  });

  test("a diff is still right when no copy of the index can be made", async () => {
    const folder = touchedRepository();
    writeFileSync(join(folder, ".git/hooks/post-index-change"), "#!/bin/sh\ntouch .git/hooked\n", { mode: 0o755 });
    const engine = await engineIn(folder);
    await engine.batch([shell("git diff --name-only")]);
    vi.stubEnv("TMPDIR", "/dev/null");
    onTestFinished(() => void vi.unstubAllEnvs());
    expect(await engine.batch([shell("git diff --name-only")])).toMatchObject([{ output: "c\n" }]);
    expect(existsSync(join(folder, ".git/hooked"))).toBe(false);
  });

  test("a pager does not start", async () => {
    const folder = touchedRepository();
    git(folder, "config", "pager.log", "touch mark");
    expect(await overlaps(await engineIn(folder), "git log")).toBe(true);
    expect(existsSync(join(folder, "mark"))).toBe(false);
  });

  test("a batch looks at the settings once, and again after a write", async () => {
    const engine = await engineIn(touchedRepository());
    const execute = vi.spyOn(engine.lanes.shell, "execute");
    await engine.batch(
      ["git status", "git log", "git config diff.external true", "git diff"].map((text) => shell(text)),
    );
    const jobs = execute.mock.calls.map(([job]) => job);
    expect(jobs.filter(({ command }) => command.includes("config --list"))).toHaveLength(2);
    expect(jobs.at(-1)).toMatchObject({ command: "git diff", keepsState: true });
  });
});

describe("stopping", () => {
  test("cancelling keeps what has finished, and starts nothing more", async () => {
    const folder = scratch({ a: "x\n" });
    const engine = await engineIn(folder);
    const [pipe, cancel] = [fifo(folder, "pipe"), new AbortController()];
    const calls = [read(folder, "a"), shell("command cat pipe"), shell("touch f"), read(folder, "a")];
    const batch = engine.batch(calls, { signal: cancel.signal });
    const writer = await pipe.opened();
    cancel.abort("no longer wanted");
    expect(await batch).toMatchObject([{ lines: ["x"] }, ...Array(3).fill({ error: { code: "cancelled" } })]);
    await writer.close();
    expect(await engine.shell({ session: "s", command: "ls" })).toMatchObject({ output: "a\npipe\n" });
  });

  test("a deadline ends running and waiting calls", async () => {
    const engine = await engineIn(scratch());
    const results = await engine.batch([shell("sleep 60"), shell("touch f")], { deadlineMs: 50 });
    expect(results).toMatchObject(Array(2).fill({ error: { code: "deadline" } }));
  });

  test("a cancelled call lets none behind it pass the one before", async () => {
    const engine = await engineIn(scratch());
    const cancel = new AbortController();
    const first = engine.shell({ session: "s", command: "sleep 0.1; export V=1" });
    const second = engine.shell({ session: "s", command: "export V=2" }, { signal: cancel.signal });
    const third = engine.shell({ session: "s", command: "echo $V" });
    cancel.abort();
    await expect(second).rejects.toMatchObject({ code: "cancelled" });
    expect([(await first).exitCode, (await third).output]).toEqual([0, "1\n"]);
  });

  test("closing the engine ends a batch, and starts none of its later calls", async () => {
    const folder = scratch();
    const engine = await engineIn(folder);
    const pipe = fifo(folder, "pipe");
    const batch = engine.batch([shell("cat pipe"), shell("touch f"), read(folder, "f")]);
    const writer = await pipe.opened();
    await engine.close();
    expect(await batch).toMatchObject([{}, { error: { code: "closed" } }, { error: { code: "closed" } }]);
    expect(existsSync(join(folder, "f"))).toBe(false);
    await writer.close();
  });
});

describe("fairness", () => {
  test("one session's backlog does not hold up another", async () => {
    const path = join(scratch({ a: "x\n" }), "a");
    const engine = await testEngine();
    const tasks = vi.spyOn(engine.lanes.read, "readPages");
    const backlog = Array.from({ length: 200 }, () => engine.read({ path }, { session: "busy" }));
    await Promise.all([...backlog, engine.read({ path }, { session: "quiet" })]);
    expect(tasks.mock.calls.findIndex(([, options]) => options?.session === "quiet")).toBeLessThanOrEqual(5);
  });

  test("a full queue refuses its own session alone, and cancelled calls free it", async () => {
    const slots = new Slots(2, 1);
    const held = new AbortController();
    const hold = () => new Promise((resolve) => held.signal.addEventListener("abort", resolve));
    const running = slots.run({}, hold);
    const cancels = Array.from({ length: MAX_WAITING_CALLS }, () => new AbortController());
    const waiting = Promise.allSettled(cancels.map(({ signal }) => slots.run({ signal }, hold)));
    await expect(slots.run({}, hold)).rejects.toMatchObject({ code: "busy" });
    expect(await slots.run({ session: "other" }, async () => 1)).toBe(1);
    for (const cancel of cancels) cancel.abort();
    expect((await waiting).every(({ status }) => status === "rejected")).toBe(true);
    const next = slots.run({}, async () => 2);
    held.abort();
    await running;
    expect(await next).toBe(2);
  });
});
