import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import fc from "fast-check";
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import type { Settings, ShellArgs } from "../src/main/index.js";
import { isRunning } from "./support/processes.js";
import { scratch, testEngine } from "./support/scratch.js";

const BASH = execFileSync("sh", ["-c", "command -v bash"], { encoding: "utf8" }).trim();

/** It claims to be 3.2, so the engine uses nothing newer, and it follows 3.2's rules where bash can. */
const AS_BASH_3_2 = `#!${BASH}\nBASH_COMPAT=32 exec -a bash ${BASH} "\${@//\\$BASH_VERSION/3.2.57}"\n`;
const wrappers: [string, string | undefined][] = [
  ["the system's bash", undefined],
  ["bash held to the features of 3.2", AS_BASH_3_2],
];
// TALARIA_TEST_BASH names another build to test, such as /bin/bash on macOS.
const other = process.env.TALARIA_TEST_BASH;
if (other) wrappers.push([other, `#!/bin/sh\nexec ${other} "$@"\n`]);

async function start(settings?: Settings) {
  const work = scratch({ "sub/file": "needle\n" });
  const engine = await testEngine(settings);
  const run = (command: string, args: Partial<ShellArgs> = {}) => engine.shell({ session: "a", command, ...args });
  await run(":", { cwd: work });
  return { engine, work, run, output: async (command: string) => (await run(command)).output };
}

function killLater(pid: number): number {
  onTestFinished(() => void (isRunning(pid) && process.kill(pid, "SIGKILL")));
  return pid;
}

describe.each(wrappers)("on %s", (_, wrapper) => {
  beforeEach(() => {
    if (!wrapper) return;
    const folder = scratch({ bash: wrapper });
    execFileSync("chmod", ["+x", join(folder, "bash")]);
    vi.stubEnv("PATH", folder + delimiter + process.env.PATH);
  });
  afterEach(() => vi.unstubAllEnvs());

  test("a background job does not hold up its command, and outlives the engine", async () => {
    const { engine, run, output } = await start();
    expect(await run("sleep 300 & export JOB=$!; echo up")).toMatchObject({ output: "up\n", exitCode: 0 });
    const job = killLater(Number(await output("echo $JOB")));
    await engine.close();
    expect(isRunning(job)).toBe(true);
  });

  test("late output reaches no later command, and does not end its job", async () => {
    const { run, output } = await start();
    await run("(until [ -e go ]; do sleep 0.01; done; echo LATE; touch said) &");
    expect(await output("touch go; until [ -e said ]; do sleep 0.01; done; echo two")).toBe("two\n");
  });

  test("a job that never pauses holds up nothing", async () => {
    const { run, output } = await start();
    expect((await run("yes & export JOB=$!")).exitCode).toBe(0);
    killLater(Number(await output("echo $JOB")));
    expect(await output("echo next")).toBe("next\n");
  });

  test("stdin is empty, and no pipe", async () => {
    const { run, output } = await start();
    const { rgPath } = await import("@vscode/ripgrep");
    expect(await output("cat")).toBe("");
    expect(await output("read x; echo $?")).toBe("1\n");
    expect(await output(`'${rgPath}' needle`)).toBe("sub/file:needle\n");
    expect(await run("echo next")).toMatchObject({ output: "next\n", exitCode: 0 });
  });

  test("stdin data arrives whole, and what is unread reaches no later command", async () => {
    const { run, work } = await start();
    const stdin = Buffer.from(Array.from({ length: 3_000_000 }, (_, at) => at % 251));
    await run("cat >copy", { stdin });
    expect(readFileSync(join(work, "copy")).equals(stdin)).toBe(true);
    expect((await run("true", { stdin })).exitCode).toBe(0);
    expect((await run("sleep 0.05; cat /dev/stdin", { stdin: "語" })).output).toBe("語");
    expect((await run("cat; echo end", { stdin: "" })).output).toBe("end\n");
  });

  test("heredocs and broken commands leave the shell usable", async () => {
    const { run, output, work } = await start();
    await run("cat >f <<'E'\na $b\nE");
    expect(readFileSync(join(work, "f"), "utf8")).toBe("a $b\n");
    expect(await run("# nothing")).toMatchObject({ output: "", exitCode: 0 });
    expect((await run("echo 'open")).exitCode).not.toBe(0);
    expect(await output("cat <<E\nunclosed")).toContain("unclosed");
    expect(await output("echo a; echo b >&2; echo c >/dev/stderr; ls absent 2>&1 | wc -l | tr -d ' '")).toBe(
      "a\nb\nc\n1\n",
    );
  });

  test("options, traps, functions, aliases and limits end with their command", async () => {
    const { run, output } = await start();
    const look = 'false; echo "ok$UNSET" $- "$IFS" no*; umask; ulimit -n; trap -p; alias; declare -F';
    const before = await output(look);
    expect(await run("set -euo pipefail; false; echo no")).toMatchObject({ output: "", exitCode: 1 });
    await run("set -ef; export SHELLOPTS; IFS=x; umask 77; ulimit -n 50; trap : INT ERR DEBUG; alias a=b");
    await run("echo() { :; }; printf() { :; }; pwd() { :; }; readonly KEPT=1; builtin export KEPT; set -a");
    expect(await output(look)).toBe(before);
    expect(await output("KEPT=$((KEPT + 1)); echo $KEPT")).toBe("2\n");
  });

  test("cwd and exports last, also over `exit`", async () => {
    const { run, output, work } = await start();
    expect((await run("cd sub; export A=1; B=2; unset HOME")).cwd).toBe(join(work, "sub"));
    expect(await run("sleep 300 & echo $! >job; exit 7")).toMatchObject({ exitCode: 7, cwd: join(work, "sub") });
    killLater(Number(await output("cat job")));
    expect(await output('pwd; echo "$A|$B|$HOME"')).toBe(`${work}/sub\n1||\n`);
  });

  test("a timeout kills that command's whole tree and nothing else", async () => {
    const { run, output } = await start();
    const server = killLater(Number(await output("sleep 300 >/dev/null 2>&1 & echo $!")));
    const note = "sh -c 'echo $$ >>pids; exec sleep 300'";
    await run(`printf %s "${note.replaceAll("$", "\\$")}" >note`);
    const command = "trap '' TERM; echo part; (set -m; sh note & wait) 2>/dev/null & sh note | cat";
    expect(await run(command, { timeoutMs: 1500 })).toMatchObject({ output: "part\n", exitCode: 124, timedOut: true });
    const pids = (await output("cat pids")).trim().split("\n").map(Number);
    expect(pids.map(isRunning)).toEqual([false, false]);
    expect(isRunning(server)).toBe(true);
  });

  test("commands that overlap see the same state and leave it alone", async () => {
    const { engine, run, output } = await start();
    await run("export K=1");
    const calls = Array.from({ length: 16 }, () => engine.lanes.shell.run({ session: "a", command: "echo $PATH" }));
    const outputs = (await Promise.all(calls)).map((outcome) => Buffer.from(outcome.output).toString());
    expect(outputs).toEqual(Array(16).fill(`${process.env.PATH}\n`));
    await engine.lanes.shell.run({ session: "a", command: "export K=2; cd /" }, { readOnly: true, env: { L: "1" } });
    expect(await output('echo "$K$L"; ls')).toBe("1\nsub\n");
  });

  test("exports stay off the disk and within their session", async () => {
    const temporary = scratch();
    vi.stubEnv("TMPDIR", temporary);
    const { run, output, work } = await start();
    await run("export ODDNAME=canary123; cd sub");
    expect(await output("echo $ODDNAME")).toBe("canary123\n");
    expect((await run("echo $ODDNAME; pwd", { session: "b", cwd: work })).output).toBe(`\n${work}\n`);
    expect(await output("pwd")).toBe(`${work}/sub\n`);
    const entries = readdirSync(temporary, { recursive: true, withFileTypes: true });
    expect(entries.some((entry) => entry.isFIFO())).toBe(true);
    const files = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
    expect(files.filter((file) => readFileSync(file).includes("canary123"))).toEqual([]);
  });

  test.each(["C", "C.UTF-8"])("any bytes survive as an export, in locale %s", async (locale) => {
    const { run, output, work } = await start();
    await run(`export LC_ALL=${locale}; export -a LIST=(a "b)" $'c\\nd')`);
    const check = async (value: Buffer) => {
      await run("V=$(cat; echo .); export V", { stdin: value });
      await run("true");
      expect(await output('printf %s "$V" | od -An -v -tx1 | tr -d " \\n"')).toBe(`${value.toString("hex")}2e`);
    };
    await check(Buffer.from('x\ntouch marker\ndeclare -x OTHER="1"\n$(touch marker) `touch marker` \\\n語'));
    const bytes = fc.uint8Array({ min: 1, maxLength: 24 }).map((array) => Buffer.from(array));
    await fc.assert(fc.asyncProperty(bytes, check), { seed: 1, numRuns: 25 });
    expect(existsSync(join(work, "marker"))).toBe(false);
    expect(await output("echo $OTHER")).toBe("\n");
  });

  test("any text survives as a command", async () => {
    const { output } = await start();
    const text = fc.string({ unit: "binary" }).filter((value) => !value.includes("\0"));
    const check = async (value: string) => {
      expect(await output(`printf %s '${value.replaceAll("'", "'\\''")}'`)).toBe(value);
    };
    await check(`\ufeff${"long 語\r\n".repeat(20_000)}`);
    await fc.assert(fc.asyncProperty(text, check), { seed: 1, numRuns: 100 });
  });

  test("no output can pass for the shell's own talk", async () => {
    const { run, output } = await start();
    const forged = "printf 'started\\nexit 9\\njob 1\\n'; for fd in 3 4; do echo 'exit 9' >&$fd; done 2>/dev/null";
    expect(await run(`${forged}; printf x`)).toMatchObject({ output: "started\nexit 9\njob 1\nx", exitCode: 0 });
    expect(await run("set -x; echo y")).toMatchObject({ output: "++ echo y\ny\n", exitCode: 0 });
    expect(await run("exec >/dev/null; echo hidden; export E=1")).toMatchObject({ output: "", exitCode: 0 });
    expect(await output("printf x$E")).toBe("x1");
  });

  test("a character that lies across two reads stays whole", async () => {
    const { output } = await start();
    const split = "head -c 65534 /dev/zero | tr '\\0' a; printf '\\360\\237'; sleep 0.02; printf '\\231\\202z'";
    expect(await output(split)).toBe(`${"a".repeat(65_534)}🙂z`);
  });

  test("signals and job numbers act on the command alone", async () => {
    const { run, output } = await start();
    expect((await run("kill $$; echo no")).exitCode).toBe(143);
    expect((await run("kill 0; echo no")).exitCode).toBe(143);
    expect(await output("sleep 300 & sleep 0.05; { kill %1; wait; } 2>/dev/null; echo alive")).toBe("alive\n");
    expect(await output("sh -c 'trap \"echo caught\" INT; kill -INT $''$'")).toBe("caught\n");
  });

  test("`tty: true` gives a terminal, with the session's state", async () => {
    const { run, output, work } = await start();
    await run("export A=1; unset TERM");
    const inTerminal = await run("test -t 0 -a -t 1 && echo $A; cd sub; export B=2; (exit 3)", { tty: true });
    expect(inTerminal).toMatchObject({ output: "1\r\n", exitCode: 3, cwd: join(work, "sub") });
    expect(await output("test -t 1 || echo $B; printenv TERM")).toBe("2\n");
  });
});

test("a terminal takes typed input, gives all of its output, and keeps to the time limit", async () => {
  const { run } = await start();
  expect((await run("read name; echo hi $name", { tty: true, stdin: "Al\n" })).output).toContain("hi Al\r\n");
  for (let round = 0; round < 10; round++) {
    expect((await run("seq 20000", { tty: true })).output.split("\r\n")).toHaveLength(20_001);
  }
  expect(await run("sleep 300", { tty: true, timeoutMs: 200 })).toMatchObject({ timedOut: true, exitCode: 124 });
});

test("long output keeps its start and end, and says how much is left out", async () => {
  const { run } = await start({ shell: { max_output_bytes: 1000 } });
  const { output, omittedBytes = 0 } = await run("echo first; yes 語 | head -n 5000000; echo last");
  expect(output).toMatch(/^first\n[語\n]+\[\.\.\. output truncated: \d+ bytes omitted \.\.\.\][語\n]+last\n$/);
  const notice = `\n[... output truncated: ${omittedBytes} bytes omitted ...]\n`;
  expect(Buffer.byteLength(output.replace(notice, "")) + omittedBytes).toBe(20_000_011);
  expect(await run("head -c 2000 /dev/zero", { maxOutputBytes: 2000 })).not.toHaveProperty("omittedBytes");
});

test("cancelling kills the command", async () => {
  const { engine, work, output } = await start();
  const cancel = new AbortController();
  const running = engine.shell({ session: "a", command: "sleep 300 & echo $! >pid; wait" }, { signal: cancel.signal });
  await expect.poll(() => readFileSync(join(work, "pid"), "utf8"), { timeout: 10_000 }).toMatch(/\n/);
  cancel.abort();
  await expect(running).rejects.toMatchObject({ code: "cancelled" });
  expect(isRunning(Number(await output("cat pid")))).toBe(false);
});

test("a command does not run elsewhere when its folder has gone", async () => {
  const { run, output, work } = await start();
  await run("cd sub");
  rmSync(join(work, "sub"), { recursive: true });
  expect(await run("touch here")).toMatchObject({ exitCode: 126, cwd: work });
  expect(await output("ls")).toBe("");
});

test("exports that would ruin later commands do not", async () => {
  const { run, output } = await start({ shell: { max_idle_shells: 0 } });
  await run("cd sub; export HUGE=$(head -c 200000 /dev/zero | tr '\\0' x)");
  expect(await output("ls; echo $HUGE")).toBe("file\n\n");
  await run("echo 'echo noise; exit' >rc; export TMOUT=1 BASH_ENV=$PWD/rc POSIXLY_CORRECT=1 PATH=/nowhere");
  expect(await output("echo $PATH $TMOUT; export Z=1")).toBe("/nowhere 1\n");
  expect(await output("echo $Z")).toBe("1\n");
});

test.each([
  [{ command: "a\0b" }, "invalid_argument", /command: a NUL/],
  [{ command: "x".repeat(1024 * 1024 + 1) }, "invalid_argument", /^command/],
  [{ command: "x".repeat(200_000), tty: true }, "too_large", /tty/],
  [{ session: "" }, "invalid_argument", /^session/],
  [{ timeoutMs: -1 }, "invalid_argument", /^timeoutMs/],
  [{ cwd: "sub/file" }, "not_found", /no folder .*sub\/file/],
])("bad arguments are refused, case %#", async (args, code, message) => {
  const { run } = await start();
  await expect(run("true", args)).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
});

test("the lane's switch turns it off", async () => {
  const engine = await testEngine({ shell: { enabled: false } });
  await expect(engine.shell({ session: "a", command: "true" })).rejects.toMatchObject({ code: "lane_off" });
});
