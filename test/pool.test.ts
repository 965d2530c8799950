import { spawnSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { builtFile } from "../src/common/package.js";
import { Pool } from "../src/main/runtime/pool.js";
import { testEngine } from "./support/scratch.js";
import { failNewThreads } from "./support/threads.js";

test("an unknown task rejects with a code, and a closed pool refuses work", async () => {
  const { pool } = (await testEngine()).context;
  const run = () => pool.run("files", "missing" as never, undefined as never);
  await expect(run()).rejects.toMatchObject({ code: "internal", message: "There is no task files.missing" });
  await pool.close();
  await expect(run()).rejects.toMatchObject({ code: "closed" });
});

test("the pool recovers when its workers die again and again, also while they start", async () => {
  const { pool } = (await testEngine()).context;
  const outcome = () => pool.run("files", "missing" as never, undefined as never).catch((error) => error.message);
  await pool.started();
  const mend = failNewThreads();
  await Promise.all(pool.start().threads.map((thread) => thread.terminate()));
  for (let round = 0; round < 3; round++) expect(await outcome()).not.toContain("There is no task");
  mend();
  await expect.poll(outcome, { timeout: 60_000 }).toBe("There is no task files.missing");
  expect(pool.start().threads).toHaveLength(4);
});

test("a pool that was not started ahead has only the workers that its tasks need", async () => {
  const pool = new Pool();
  onTestFinished(() => pool.close());
  for (let task = 0; task < 3; task++) await pool.run("index", "modifiedTimes", []);
  expect(pool.start().threads).toHaveLength(1);
});

test("closing ends no worker that is still starting, since Node may abort on that", async () => {
  const pool = new Pool();
  const events: string[] = [];
  const piscina = pool.start().on("message", () => events.push("started"));
  piscina.on("workerDestroy", () => events.push("ended"));
  await pool.close();
  expect(events).toEqual([...Array(4).fill("started"), ...Array(4).fill("ended")]);
});

test("no worker requires an ES module, since Node aborts if a thread is ended during that", () => {
  const script = `
    const { Pool } = await import("${pathToFileURL(builtFile("main/runtime/pool.js"))}");
    const pool = new Pool();
    for (const group of ["files", "index", "rank"]) await pool.run(group, "none").catch((e) => console.log(e.message));
    await pool.close();`;
  const env = { ...process.env, NODE_OPTIONS: "--trace-require-module=all" };
  const { stdout, stderr } = spawnSync(process.execPath, ["--input-type=module", "-e", script], {
    env,
    encoding: "utf8",
  });
  expect(stdout.match(/There is no task/g)).toHaveLength(3);
  expect(stderr).not.toContain("require()");
});
