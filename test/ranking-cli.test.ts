import { join } from "node:path";
import { expect, it } from "vitest";
import { talaria } from "./support/cli.js";
import { scratch } from "./support/scratch.js";
import { TOOLS } from "./support/tool-catalog.js";

const CASES = [
  { prompt: "What's the weather in Oslo?", needs: ["forecast"] },
  { id: "lost", turns: [{ prompt: "hi", needs: ["teleport"] }] },
];

function setUp(files: Record<string, string> = {}) {
  const home = scratch({ "tools.json": JSON.stringify(TOOLS), ...files });
  const run = (...args: string[]) => talaria(home, args, { TALARIA_CACHE_DIR: home });
  return { home, run, withTools: (...args: string[]) => run(...args, "--tools", join(home, "tools.json")) };
}

it("selects, lists and searches tools", () => {
  const { run, withTools } = setUp();
  expect(withTools("select", "weather", "in", "Oslo").stdout).toMatch(/^forecast +weather +\d+ +ranked +0\.\d+ +Get/m);
  expect(withTools("index", "--json").json()).toHaveLength(TOOLS.length);
  expect(withTools("index", "email", "--limit", "1", "--json").json()).toMatchObject([{ name: "send_mail" }]);
  expect(run("index")).toMatchObject({ status: 1, stderr: expect.stringContaining("--tools") });
  expect(run("model", "status", "--json").json()).toMatchObject({ state: "missing" });
});

it("evaluates cases however they were saved, and names a bad line", () => {
  const { home, withTools } = setUp({
    "windows.JSONL": `\ufeff${CASES.map((each) => JSON.stringify(each)).join("\r\n\r\n")}\r\n`,
    "cases.yaml": CASES.map((each) => `- ${JSON.stringify(each)}`).join("\r"),
    "bad.jsonl": '\n{"prompt": "hi"}',
  });
  for (const file of ["windows.JSONL", "cases.yaml"]) {
    expect(withTools("eval", join(home, file), "--json").json()).toMatchObject({
      hitPercent: 50,
      misses: [{ id: "lost", turn: 1, missing: ["teleport"] }],
      unknownTools: ["teleport"],
    });
  }
  expect(withTools("eval", join(home, "bad.jsonl")).stderr).toContain("bad.jsonl, line 2: needs");
});
