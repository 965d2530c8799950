import { execFileSync, spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { WORKER_COUNT } from "../src/main/runtime/pool.js";
import { cannotIndex, index } from "./support/indexed.js";
import { scratch, testEngine } from "./support/scratch.js";

afterEach(() => vi.unstubAllEnvs());

function childrenOf(pid: number): { pid: number; name: string }[] {
  const { stdout } = spawnSync("pgrep", ["-l", "-P", String(pid)], { encoding: "utf8" });
  return [...stdout.matchAll(/(\d+) (.*)/g)].map(([, child, name = ""]) => ({ pid: Number(child), name }));
}

/** A search whose rg waits for ever, because its config file is a pipe. Gives that rg and the shell that started it. */
async function stuckSearch(timeout_ms = 60_000) {
  const cwd = scratch({ "tree/a": "text" });
  execFileSync("mkfifo", [join(cwd, "pipe")]);
  vi.stubEnv("RIPGREP_CONFIG_PATH", join(cwd, "pipe"));
  const engine = await testEngine({ search: { timeout_ms }, index: { enabled: false } });
  const cancel = new AbortController();
  const args = { pattern: "text", path: "tree", cwd };
  const outcome = engine.search(args, { signal: cancel.signal }).catch((error) => error.code);
  const running = () =>
    childrenOf(process.pid).flatMap(({ pid: shell }) =>
      childrenOf(shell).flatMap(({ pid, name }) => (name === "rg" ? [{ shell, rg: pid }] : [])),
    )[0];
  const { shell, rg } = await vi.waitUntil(running, { timeout: 20_000 });
  vi.unstubAllEnvs();
  const gone = () =>
    vi.waitUntil(() => !/^[^Z]/.test(spawnSync("ps", ["-o", "stat=", "-p", `${rg}`]).stdout.toString()), 20_000);
  async function recovers() {
    await gone();
    expect((await engine.search(args)).matches).toHaveLength(1);
  }
  return { engine, cancel, outcome, shell, rg, gone, recovers };
}

describe.skipIf(spawnSync("pgrep", ["-P", "1"]).error && !process.env.CI)("ripgrep", { timeout: 60_000 }, () => {
  test.for([
    ["rg", "SIGKILL"],
    ["rg", "SIGTERM"],
    ["shell", "SIGKILL"],
  ] as const)("a search is lost, never short, when %s gets %s", async ([victim, signal]) => {
    const search = await stuckSearch();
    process.kill(search[victim], signal);
    expect(await search.outcome).toBe("lost");
    await search.recovers();
  });

  test.for(["rg", "shell"] as const)(
    "a search whose %s is frozen ends at its time limit, and says so",
    async (victim) => {
      const search = await stuckSearch(3000);
      process.kill(search[victim], "SIGSTOP");
      expect(await search.outcome).toEqual({ matches: [], truncated: true, timedOut: true });
      await search.recovers();
    },
  );

  test("cancelling a search ends rg", async () => {
    const search = await stuckSearch();
    search.cancel.abort();
    expect(await search.outcome).toBe("cancelled");
    await search.recovers();
  });

  test("closing the engine ends rg", async () => {
    const search = await stuckSearch();
    await search.engine.close();
    expect(["closed", "cancelled"]).toContain(await search.outcome);
    await search.gone();
  });
});

test.skipIf(cannotIndex)(
  "workers that are ended at any point leave every result exact",
  { timeout: 120_000 },
  async () => {
    const cwd = scratch(
      Object.fromEntries(Array.from({ length: 600 }, (_, at) => [`d${at % 20}/f${at}`, "old words"])),
    );
    const engine = await testEngine();
    await index(engine, { cwd, path: "." });
    const { pool } = engine.context;
    let started = 0;
    pool.start().on("workerCreate", () => started++);
    for (let round = 0; round < 8; round++) {
      const file = `./d${round}/f${round}`;
      await pool.started();
      writeFileSync(join(cwd, file), `round ${round} only`);
      const search = engine.search({ pattern: `round ${round} only`, path: ".", cwd, mode: "files" });
      await new Promise((resolve) => setTimeout(resolve, (round % 4) * 10));
      for (const thread of pool.start().threads) void thread.terminate();
      expect((await search).files).toEqual([file]);
      await vi.waitUntil(() => started >= WORKER_COUNT * (round + 1), 60_000);
      if (round % 2) await engine.lanes.search.settled();
    }
  },
);
