import { appendFileSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { TOOL_MOVES } from "../src/common/dashboard.js";
import { hermesProfile } from "../src/main/config.js";
import { Engine } from "../src/main/engine.js";
import { applyAdvice, readAdvice, startDryRun } from "../src/main/hosts/steering/advice.js";
import { applyWithBackup, rollBack } from "../src/main/hosts/steering/backups.js";
import { readFigures } from "../src/main/hosts/steering/figures.js";
import { moveTool, toolsOf } from "../src/main/hosts/steering/tool-moves.js";
import { talaria } from "./support/cli.js";
import { scratch } from "./support/scratch.js";

const CONFIG = "# mine\nmodel:\n  api_key: hunter2 # secret\n";
const NAMES = ["terminal", "read_file", "todo", "weather", ...Array.from({ length: 30 }, (_, n) => `filler_${n}`)];
const TOOLS = NAMES.map((name) => ({ function: { name, description: `${name} words `.repeat(60) }, toolset: name }));
const USAGE = { inputTokens: 100, outputTokens: 1, cacheReadTokens: 1000, cacheWriteTokens: 40, costUsd: 0 };

function profile(config = CONFIG) {
  const home = scratch({ "config.yaml": config });
  const file = join(home, "config.yaml");
  const engine = new Engine(hermesProfile(home));
  onTestFinished(() => engine.close());
  const { delivery } = engine.lanes.slim;
  let sessions = 0;

  /** Records conversations as the plugin does. */
  async function converse(count: number, called: string[], entry = "cli", usage = USAGE) {
    const catalogue = delivery.catalogue("tools", TOOLS);
    for (let left = count; catalogue && left > 0; left--) {
      const turn = { session: `s${sessions++}`, entry, sender: "" };
      const { outcome, addedTokens } = await delivery.plan(catalogue, { ...turn, prompt: "the weather" });
      const chars = { stock: catalogue.tokens * 4, tools: 4000, supplied: 0, system: 400, history: 400 };
      const dryRunTokens = outcome === "dry_run" ? addedTokens : null;
      delivery.record({ ...turn, model: "m", review: false, called, usage, chars, dryRunTokens });
    }
    await delivery.ledger.settled();
  }
  const run = (...args: string[]) => talaria(home, args);
  return { engine, file, converse, run, text: () => readFileSync(file, "utf8") };
}

test("goes from a dry run to advice, applies it with a backup, and rolls back to the byte", async () => {
  const { engine, converse, run, text } = profile();
  expect(run("advise").stdout).toContain("Advice needs 5 conversations");
  expect(run("advise", "dry-run").stdout).toContain("+    dry_run: true");
  const duringDryRun = text();
  await converse(4, ["todo"]);
  expect((await readAdvice(engine)).diff).toBe("");
  await converse(1, ["weather"]);

  const { stdout } = run("advise");
  expect(stdout).toMatch(/End the dry run: .* about [\d,]+ schema tokens on cli/);
  expect(stdout).toContain("Pin todo for cli: 4 of 5 conversations called it.");
  expect(stdout).not.toMatch(/weather|hunter2/);
  expect(text()).toBe(duringDryRun);

  const { backup } = run("advise", "apply", "--json").json();
  expect(readFileSync(backup.file, "utf8")).toBe(duringDryRun);
  expect(statSync(backup.file).mode & 0o077).toBe(0);
  expect(engine.lanes.slim.settingsFor("cli")).toMatchObject({
    dry_run: false,
    always_include: expect.arrayContaining(["terminal", "todo"]),
  });
  expect(await applyAdvice(engine)).toEqual({ diff: "", backup: null });

  expect(run("advise", "rollback").stdout).toContain("Undid the recommended settings.");
  expect(text()).toBe(duringDryRun);
  run("advise", "rollback");
  expect(text()).toBe(CONFIG);
  expect(run("advise", "rollback")).toMatchObject({ status: 1, stderr: "talaria: There is no change to roll back\n" });
});

test.each([
  ["plain", (text: string) => text],
  ["CRLF and BOM", (text: string) => `\uFEFF${text.replaceAll("\n", "\r\n")}`],
])("a rollback keeps later edits, also to a key that was applied (%s)", async (_, saved) => {
  const { engine, file, converse, text } = profile(saved(`${CONFIG}talaria:\n  slim:\n    mode: per_turn # why\n`));
  await converse(5, ["todo"]);
  await applyAdvice(engine);
  expect(engine.lanes.slim.settingsFor("cli").mode).toBe("stable");
  writeFileSync(file, text().replace("mode: stable", "mode: compact").replace("hunter2", "changed"));

  expect(rollBack(engine).kept).toEqual(["talaria.slim.profiles.cli.mode"]);
  const section = "talaria:\n  slim:\n    mode: per_turn # why\n    profiles:\n      cli:\n        mode: compact\n";
  expect(text()).toBe(saved(CONFIG.replace("hunter2", "changed") + section));
});

test("advises each entry point from its own use, and unpins only after long disuse", async () => {
  const { engine, converse } = profile();
  await converse(19, ["terminal"]);
  await converse(5, ["weather"], "telegram");
  const { id, reasons } = await readAdvice(engine);
  expect(reasons).toEqual(["Pin weather for telegram: 5 of 5 conversations called it."]);
  await converse(1, ["terminal"]);
  expect((await readAdvice(engine)).reasons[0]).toMatch(/^Unpin read_file for cli: 0 of 20 /);
  await expect(applyAdvice(engine, id)).rejects.toThrow("has changed since it was shown");
});

test("a dry run reaches profiles that turned it off, and ten backups are kept", () => {
  const { engine } = profile("talaria:\n  slim:\n    profiles:\n      Cron: {dry_run: false}\n");
  startDryRun(engine);
  expect(engine.lanes.slim.settingsFor("cron").dry_run).toBe(true);
  for (let value = 0; value < 12; value++) applyWithBackup(engine, "test", [{ path: ["slim", "top_k"], value }]);
  expect(readdirSync(join(engine.context.config.home, "backups"))).toHaveLength(20);
  rollBack(engine);
  expect(engine.lanes.slim.settingsFor().top_k).toBe(10);
});

test("nothing is applied when the backup cannot be written", () => {
  const { engine, text } = profile();
  appendFileSync(engine.context.config.home, "a file in the folder's place");
  expect(() => startDryRun(engine)).toThrow();
  expect(text()).toBe(CONFIG);
});

test("any run of pins and blocks gives the standings asked for, on that entry point alone", async () => {
  const start = `${CONFIG}talaria:\n  slim:\n    never_defer: Weather\n    profiles:\n      Telegram:\n        top_k: 3\n`;
  const { engine, file, converse } = profile(start);
  await converse(1, [], "telegram");
  await converse(1, []);
  const elsewhere = await toolsOf(engine, "cli");
  const step = fc.record({
    move: fc.constantFrom(...TOOL_MOVES),
    tool: fc.constantFrom("terminal", "todo", "weather"),
  });
  const property = fc.asyncProperty(fc.array(step, { maxLength: 8 }), async (steps) => {
    writeFileSync(file, start);
    const [pinned, blocked] = [new Set(["terminal", "weather"]), new Set<string>()];
    for (const { move, tool } of steps) {
      if (move === "pin") pinned.add(tool);
      if (move === "unpin") pinned.delete(tool);
      if (move === "block") blocked.add(tool);
      if (move === "unblock" || move === "pin") blocked.delete(tool);
      const { standing } = await moveTool(engine, { move, tool: tool.toUpperCase(), entry: "TELEGRAM" });
      expect(standing).toBe(blocked.has(tool) ? "excluded" : pinned.has(tool) ? "always" : "ranked");
    }
    expect(await toolsOf(engine, "cli")).toEqual(elsewhere);
    expect(engine.lanes.slim.settingsFor("telegram").top_k).toBe(3);
  });
  await fc.assert(property, { seed: 7, numRuns: 25 });
});

test("the pin commands name what stands in their way", async () => {
  const config = `${CONFIG}talaria:\n  slim:\n    disabled_toolsets: [weather]\n`;
  const { converse, run, text } = profile(config);
  await converse(1, []);
  expect(run("pin", "tood")).toMatchObject({ status: 1, stderr: expect.stringContaining('Did you mean "todo"?') });
  expect(run("pin", "weather").stderr).toContain("blocked by a wider setting");
  expect(run("block", "todo", "--entry", "__proto__").status).toBe(2);
  expect(text()).toBe(config);
  expect(run("block", "todo", "--entry", "cron").stdout).toContain("was not checked");
  run("unblock", "todo", "--entry", "cron");
  expect(text()).toBe(config);
});

test("cost counts the cache where no price is known, and the estimated prompt where nothing was counted", async () => {
  const [counted, silent] = [profile(), profile()];
  await counted.converse(2, []);
  await silent.converse(1, [], "cli", { ...USAGE, inputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0 });
  const { periods, usage, total } = await readFigures(counted.engine, "7d");
  expect(periods).toEqual(expect.arrayContaining(usage.map(({ at }) => at)));
  expect(total.usage?.weightedTokens).toBe(2 * (100 + 100 + 50));
  expect(silent.run("usage").stdout).toMatch(/Total .* 1,200 tokens/);
  expect(silent.run("usage", "--range", "1y").status).toBe(2);
});
