import { execFileSync, spawn } from "node:child_process";
import { constants, getPriority } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test, vi } from "vitest";
import { builtFile } from "../src/common/package.js";
import { descendants, isRunning } from "./support/processes.js";
import { scratch } from "./support/scratch.js";

const PATIENCE = { timeout: 15_000, interval: 20 };

test.skipIf(process.platform === "win32").for([
  { name: "a search", background: false },
  { name: "background work", background: true },
])("the rg of $name has its priority, and ends with the engine even when frozen", async ({ background }) => {
  // rg waits on a pipe that nobody writes to.
  const fifo = join(scratch(), "fifo");
  execFileSync("mkfifo", [fifo]);
  const script = `const { Ripgrep } = await import("${pathToFileURL(builtFile("main/runtime/ripgrep.js"))}");
    const job = { args: ["needle", process.argv[1]], cwd: "/", onOutput: () => false, background: ${background} };
    void new Ripgrep().run({ ...job, signal: new AbortController().signal });
    process.stdin.resume();`;
  const engine = spawn(process.execPath, ["--input-type=module", "-e", script, fifo]);
  onTestFinished(() => void engine.kill("SIGKILL"));
  const started = () => descendants(engine.pid as number);
  const rg = await vi.waitUntil(() => started().find(({ command }) => command.includes("rg needle")), PATIENCE);
  onTestFinished(() => void (isRunning(rg.pid) && process.kill(rg.pid, "SIGKILL")));
  if (background) expect(getPriority(rg.pid)).toBeGreaterThanOrEqual(constants.priority.PRIORITY_BELOW_NORMAL);
  else expect(getPriority(rg.pid)).toBe(getPriority());

  const all = started();
  process.kill(rg.pid, "SIGSTOP");
  engine.kill("SIGKILL");
  await vi.waitFor(() => expect(all.filter(({ pid }) => isRunning(pid))).toEqual([]), PATIENCE);
});
