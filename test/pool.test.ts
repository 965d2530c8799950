import { expect, test } from "vitest";
import { testEngine } from "./support/scratch.js";

test("an unknown task rejects with a code, and a closed pool refuses work", async () => {
  const { pool } = (await testEngine()).context;
  const run = () => pool.run("files", "missing" as never, undefined as never);
  await expect(run()).rejects.toMatchObject({ code: "internal", message: "There is no task files.missing" });
  await pool.close();
  await expect(run()).rejects.toMatchObject({ code: "closed" });
});
