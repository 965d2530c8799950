// A coding conversation through the real Hermes loop, as stock, as the direct contender and with Talaria.
import assert from "node:assert/strict";
import { cpSync, existsSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { packageRoot } from "../src/common/package.js";
import { modelFolder } from "../test/support/embedding-model.js";
import { printMachine } from "./support/compare.js";
import { startDirect } from "./support/direct.js";
import { type BenchHermes, startHermes } from "./support/hermes.js";
import { realTree } from "./support/trees.js";
import { type Conversation, conversation, NEW_FILES } from "./workload/conversation.js";
import { printReport, type Totals } from "./workload/report.js";

const MODEL_TIME_S = 0.3;
const text = (value: string) => ({ type: "string", default: value }) as const;
const { values } = parseArgs({
  options: {
    files: text("6000"),
    seed: text("1"),
    conversations: text("2"),
    "tree-share": text("0.5"),
    only: text(""),
  },
});

const PLAY_TURN = `
import time
def after_thinking(reply):
    return lambda request: (time.sleep(thinking), reply)[1]
model.script(*[after_thinking([call(step["tool"], **step["args"]) for step in each["steps"]]) for each in rounds])
model.script(after_thinking("That is done."))
ms = hermes.run("""
    import time
    started = time.perf_counter()
    turn(prompt, session, **options)
    result = (time.perf_counter() - started) * 1000
""", prompt=prompt, session=session, options=options)
result = {"ms": ms, "results": model.tool_results()[-sum(len(each["steps"]) for each in rounds):]}`;

const ATTACH = `
import run_agent, time
started = time.perf_counter()
plugin("lifecycle").ensure_attached()
result = (time.perf_counter() - started) * 1000`;

/** The conversation writes, so it gets a copy of the tree. */
function workingTree(fileCount: number): string {
  const tree = `${realTree(fileCount)}-workload`;
  if (!existsSync(tree)) {
    cpSync(realTree(fileCount), `${tree}-draft`, { recursive: true });
    renameSync(`${tree}-draft`, tree);
  }
  return tree;
}

async function play(hermes: BenchHermes, options: object, session: string, script: Conversation, totals: Totals) {
  await hermes.inside("agent(session, **options); stopwatch.take()", { session, options });
  for (const { prompt, rounds } of script.turns) {
    const turn = await hermes.outside<{ ms: number; results: string[] }>(PLAY_TURN, {
      prompt,
      rounds,
      session,
      options,
      thinking: MODEL_TIME_S,
    });
    const timed = await hermes.inside<Omit<Totals, "turnMs">>("result = stopwatch.take()");
    assert.equal(timed.rounds.length, rounds.length);
    totals.turnMs += turn.ms;
    totals.requestMs += timed.requestMs;
    for (const [number, { kind, steps }] of rounds.entries()) {
      const results = turn.results.splice(0, steps.length);
      for (const [at, step] of steps.entries())
        assert.ok(results[at]?.includes(step.expect), `${JSON.stringify(step)} gave ${results[at]}`);
      const [, from = 0, to = 0] = (kind === "program" && /ran ([\d.]+) ([\d.]+)/.exec(results.join())) || [];
      totals.rounds.push({
        ...(timed.rounds[number] as Totals["rounds"][0]),
        kind,
        programMs: (Number(to) - Number(from)) * 1000,
      });
    }
  }
}

const work = workingTree(Number(values.files));
const model = { path: await modelFolder() };
// Hermes's background review would take the scripted replies.
const config = { skills: { creation_nudge_interval: 0 }, memory: { nudge_interval: 0 } };
const starters = {
  stock: () => startHermes({ plugin: false, work, config }),
  direct: () => startDirect({ warmShell: true, work, config }),
  talaria: () => startHermes({ work, config: { ...config, talaria: { model } } }),
};
const contenders = [];
for (const [name, start] of Object.entries(starters).filter(([name]) => name.includes(values.only))) {
  const hermes = await start();
  // Installing runs the probes. Attaching is part of a process's first turn, and counts.
  if (name === "talaria") await hermes.outside("hermes.home.talaria('doctor').check_returncode()");
  const attachMs = name === "talaria" ? await hermes.inside<number>(ATTACH) : 0;
  const folder = join(packageRoot, "bench/workload");
  await hermes.inside("sys.path.append(folder); import stopwatch; stopwatch.install()", { folder });
  contenders.push({ name, hermes, attachMs, options: name === "talaria" ? {} : { tool_delay: 0 } });
}

printMachine();
for (let number = 0; number < Number(values.conversations); number++) {
  const script = conversation(work, Number(values.seed) + number, Number(values["tree-share"]));
  const results: Record<string, Totals> = {};
  for (const { name, hermes, options, attachMs } of contenders) {
    const startMs = number === 0 ? attachMs : 0;
    const totals: Totals = { rounds: [], requestMs: startMs, turnMs: startMs };
    try {
      await play(hermes, options, `conversation-${number}`, script, totals);
    } finally {
      for (const [path, original] of script.originals) writeFileSync(join(work, path), original);
      rmSync(join(work, NEW_FILES), { recursive: true, force: true });
    }
    results[name] = totals;
  }
  printReport(`${values.files} files, conversation ${number + 1} of the process, in ms`, results);
}
await Promise.all(contenders.map(({ hermes }) => hermes.close()));
