import { expect, test } from "vitest";
import { labelTask } from "../src/main/lanes/task/label.js";

test.each([
  ["Thanks a lot!", "trivial"],
  ["17 times 3?", "trivial"],
  ["Hi, I need to change my flight", "simple"],
  ["What is a database migration?", "trivial"],
  ["Translate this: we must migrate the whole system from scratch", "simple"],
  ["Add a logout button to the app", "moderate"],
  ["Debug the crash", "moderate"],
  ["Rewrite it in Zig", "complex"],
  ["从零开始搭建一个支付系统", "complex"],
])("%s is %s", (prompt, label) => {
  expect(labelTask(prompt)).toEqual({ label, reason: expect.stringMatching(/\w/) });
});

test("a follow-up has the size of the task that it goes on with", () => {
  const history = [
    { prompt: "Migrate the shop to Postgres", reply: "Step 1 is done." },
    { prompt: "continue", reply: "Step 2 is done. Shall I go on?" },
  ];
  expect(labelTask("yes", history).label).toBe("complex");
  expect(labelTask("keep going", history).reason).toBe("goes on with a complex task");
  expect(labelTask("ok thanks", history).label).toBe("trivial");
  expect(labelTask("what time is it in Oslo?", history).label).toBe("simple");
  expect(labelTask("yes").label).toBe("trivial");
});
