import { expect, test } from "vitest";
import { modelId } from "../src/main/lanes/task/generated/weights.js";
import { labelTask } from "../src/main/lanes/task/label.js";
import { modelFolder } from "./support/embedding-model.js";
import { testEngine } from "./support/scratch.js";

test.each([
  ["Thanks a lot!", "trivial"],
  ["17 times 3?", "trivial"],
  ["Hi, I need to change my flight", "simple"],
  ["Translate this: we must migrate the whole system from scratch", "simple"],
  ["Add a logout button to the app", "moderate"],
  ["Debug the crash", "moderate"],
  ["Rewrite it in Zig", "complex"],
  ["从零开始搭建一个支付系统", "complex"],
])("%s is %s", async (prompt, label) => {
  expect(await labelTask(prompt)).toEqual({ label, reason: expect.stringMatching(/\w/) });
});

test("a follow-up has the size of the task that it goes on with", async () => {
  const history = [
    { prompt: "Migrate the shop to Postgres", reply: "Step 1 is done." },
    { prompt: "continue", reply: "Step 2 is done. Shall I go on?" },
  ];
  expect((await labelTask("yes", history)).label).toBe("complex");
  expect((await labelTask("keep going", history)).reason).toBe("goes on with a complex task");
  expect((await labelTask("ok thanks", history)).label).toBe("trivial");
  expect((await labelTask("what time is it in Oslo?", history)).label).toBe("simple");
  expect((await labelTask("yes")).label).toBe("trivial");
});

test("the weights were fitted to the default model", async ({ skip }) => {
  const path = await modelFolder();
  if (!path) skip("The embedding model could not be fetched");
  const engine = await testEngine({ model: { path } });
  expect((await engine.context.embedder.load())?.id).toBe(modelId);
  expect(await engine.lanes.task.label({ prompt: "Make me an Airbnb for boats" })).toMatchObject({ label: "complex" });
});
