import { expect, test } from "vitest";
import { testEngine } from "./support/scratch.js";

test("an unknown task rejects with a code, and a closed pool refuses work", async () => {
  const { pool } = (await testEngine()).context;
  const run = () => pool.run("files", "missing" as never, undefined as never);
  await expect(run()).rejects.toMatchObject({ code: "internal", message: "There is no task files.missing" });
  await pool.close();
  await expect(run()).rejects.toMatchObject({ code: "closed" });
});

test("the pool recovers when its workers die again and again, also while they start", async () => {
  const { pool } = (await testEngine()).context;
  for (let round = 0; round < 3; round++) await Promise.all(pool.start().threads.map((thread) => thread.terminate()));
  const outcome = () => pool.run("files", "missing" as never, undefined as never).catch((error) => error.message);
  await expect.poll(outcome, { timeout: 60_000 }).toBe("There is no task files.missing");
  expect(pool.start().threads).toHaveLength(4);
});
