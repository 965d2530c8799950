// A coding conversation through the real Hermes loop, as stock, as the direct contender and with Talaria.
import assert from "node:assert/strict";
import { cpSync, existsSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { packageRoot } from "../src/common/package.js";
import { modelFolder } from "../test/support/embedding-model.js";
import { ms, printMachine, printTable, times } from "./support/compare.js";
import { startDirect } from "./support/direct.js";
import { type BenchHermes, startHermes } from "./support/hermes.js";
import { realTree } from "./support/trees.js";
import { type Conversation, conversation, type Kind, NEW_FILES } from "./workload/conversation.js";

const MODEL_TIME_S = 0.3;
const text = (value: string) => ({ type: "string", default: value }) as const;
const { values } = parseArgs({
  options: {
    files: text("6000"),
    seed: text("1"),
    conversations: text("1"),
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

/** The conversation writes, so it gets a copy of the tree. */
function workingTree(fileCount: number): string {
  const tree = `${realTree(fileCount)}-workload`;
  if (!existsSync(tree)) {
    cpSync(realTree(fileCount), `${tree}-draft`, { recursive: true });
    renameSync(`${tree}-draft`, tree);
  }
  return tree;
}

interface Totals {
  /** Each round: Hermes's whole tool step, the tool bodies within it, and the programs' own time within those. */
  rounds: { kind: Kind; stepMs: number; bodyMs: number; programMs: number }[];
  requestMs: number;
  turnMs: number;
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
  // `talaria install` runs the probes, and a user types while the sidecar starts.
  if (name === "talaria")
    await hermes.inside("plugin('lifecycle').ensure_attached(); plugin('sidecar').call('settled')");
  await hermes.inside("sys.path.append(folder); import stopwatch; stopwatch.install()", {
    folder: join(packageRoot, "bench/workload"),
  });
  const totals: Totals = { rounds: [], requestMs: 0, turnMs: 0 };
  contenders.push({ name, hermes, totals, options: name === "talaria" ? {} : { tool_delay: 0 } });
}

for (let number = 0; number < Number(values.conversations); number++) {
  const script = conversation(work, Number(values.seed) + number, Number(values["tree-share"]));
  for (const { hermes, options, totals } of contenders) {
    try {
      await play(hermes, options, `conversation-${number}`, script, totals);
    } finally {
      for (const [path, original] of script.originals) writeFileSync(join(work, path), original);
      rmSync(join(work, NEW_FILES), { recursive: true, force: true });
    }
  }
}
await Promise.all(contenders.map(({ hermes }) => hermes.close()));

const byName = Object.fromEntries(contenders.map(({ name, totals }) => [name, totals]));
const sum = ({ rounds }: Totals, part: (round: Totals["rounds"][0]) => number, kind?: Kind) =>
  rounds.filter((round) => round.kind === (kind ?? round.kind)).reduce((total, round) => total + part(round), 0);
const added = (totals: Totals) =>
  totals === byName.talaria ? Math.max(0, totals.requestMs - (byName.direct?.requestMs ?? 0)) : 0;
const inStep = (totals: Totals, kind?: Kind) => sum(totals, ({ stepMs, programMs }) => stepMs - programMs, kind);
const inBodies = (totals: Totals, kind?: Kind) => sum(totals, ({ bodyMs, programMs }) => bodyMs - programMs, kind);

function row(name: string, figure: (totals: Totals) => number) {
  const [stock, direct, talaria] = ["stock", "direct", "talaria"].map((name) =>
    byName[name] ? figure(byName[name]) : Number.NaN,
  ) as [number, number, number];
  const perConversation = (total: number) => ms(total / Number(values.conversations));
  const ratios =
    stock > 0 ? { "Against stock": times(stock / talaria), "Against direct": times(direct / talaria) } : {};
  return {
    "": name,
    Stock: perConversation(stock),
    Direct: perConversation(direct),
    Talaria: perConversation(talaria),
    ...ratios,
  };
}

const KINDS: [Kind, string][] = [
  ["read", "25 reads"],
  ["search", "16 searches"],
  ["command", "6 read-only commands"],
  ["write", "29 writes and patches"],
  ["program", "24 programs, less their own time"],
];
printMachine();
printTable(`${values.files} files: ms in a conversation of 100 calls`, [
  row("**Tool time, less the programs' own**", (totals) => inStep(totals) + added(totals)),
  ...KINDS.map(([kind, name]) => row(name, (totals) => inStep(totals, kind))),
  row("Added to model requests", added),
  row("The same total within `handle_function_call`", (totals) => inBodies(totals) + added(totals)),
  row("Tool time with the programs", (totals) => sum(totals, ({ stepMs }) => stepMs) + added(totals)),
  row("Whole turns", ({ turnMs }) => turnMs),
]);
