import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { TASK_SIZES } from "../src/common/guidance.js";
import { packageRoot } from "../src/common/package.js";
import { createEngine, type Engine } from "../src/main/index.js";
import { detectRules } from "../src/main/lanes/rules/detect.js";
import { labelTask } from "../src/main/lanes/task/label.js";
import type { Model } from "../src/main/runtime/embedder.js";
import { guideTurn } from "../src/main/turn.js";
import { modelFolder } from "../test/support/embedding-model.js";
import { compare, ms, printMachine, printTable } from "./support/compare.js";
import { startHermes } from "./support/hermes.js";
import { type Labelled, labelled, readLines } from "./support/labelled.js";

function percent(part: number, whole: number): string {
  return `${((100 * part) / whole).toFixed(1)}% (${part}/${whole})`;
}

function parts(file: string): Record<string, Labelled[]> {
  const aside = labelled(file, "aside");
  return {
    "tuned on": labelled(file, "tuning", "extra"),
    aside,
    "aside, not English": aside.filter((row) => row.language !== "en"),
    later: labelled(file, "later"),
  };
}

function ruleQuality(): void {
  const rows = Object.entries(parts("rules.jsonl")).map(([Part, messages]) => {
    const found = messages.filter((row) => detectRules(row.prompt).length > 0);
    const right = found.filter((row) => row.label === "rule").length;
    const stated = messages.filter((row) => row.label === "rule").length;
    return { Part, Precision: percent(right, found.length), Recall: percent(right, stated) };
  });
  printTable("Rules (targets: 95% precision, 80% recall)", rows);
}

/** The three cuts in length that agree best with `rows`. */
function fitLengths(rows: Labelled[]): (row: Labelled) => string | undefined {
  const by = (cuts: number[]) => (row: Labelled) => TASK_SIZES[cuts.filter((cut) => row.prompt.length > cut).length];
  const steps = Array.from({ length: 50 }, (_, step) => step * 3);
  const all = steps.flatMap((a) =>
    steps.flatMap((b) => steps.flatMap((c) => (a <= b && b <= c ? [by([a, b, c])] : []))),
  );
  const scores = all.map((label) => rows.filter((row) => label(row) === row.label).length);
  return all[scores.indexOf(Math.max(...scores))] ?? by([]);
}

async function labelQuality(model?: Model): Promise<void> {
  const byLength = fitLengths(labelled("task-labels.jsonl", "tuning", "extra"));
  const byTalaria = (used?: Model) => async (row: Labelled) => {
    const history = row.previousReply ? [{ prompt: row.previousPrompt ?? "", reply: row.previousReply }] : [];
    return (await labelTask(row.prompt, history, used)).label;
  };
  const rows = [];
  for (const [Part, messages] of Object.entries(parts("task-labels.jsonl"))) {
    const agreement = async (label: (row: Labelled) => unknown) => {
      let agreed = 0;
      for (const row of messages) agreed += Number((await label(row)) === row.label);
      return percent(agreed, messages.length);
    };
    rows.push({
      Part,
      "With the model": model ? await agreement(byTalaria(model)) : "no model",
      Without: await agreement(byTalaria()),
      "Length alone": await agreement(byLength),
    });
  }
  printTable("Task labels (target: 80% agreement on the half kept aside)", rows);
}

function rulesInTaskPrompts(data: string): void {
  const rows = readdirSync(join(data, "tools")).map((name) => {
    const cases = readLines<{ turns: { prompt: string }[] }>(join(data, "tools", name, "cases.jsonl"));
    const prompts = cases.flatMap(({ turns }) => turns.map((turn) => turn.prompt));
    return { Set: name, Prompts: prompts.length, Rules: prompts.flatMap(detectRules).join(" / ") || "none" };
  });
  printTable("Rules found in real task prompts", rows);
}

async function turnInTheEngine(engine: Engine): Promise<void> {
  const caller = { platform: "cli", sender: "", chat: "", group: false, owner: true, session: "s" };
  for (let rule = 0; rule < 30; rule++)
    await engine.lanes.rules.add({ scope: "owner", text: `Always run check${rule}` });
  const prompts = labelled("task-labels.jsonl", "aside").map((row) => row.prompt);
  const history = prompts.slice(0, 6).map((prompt) => ({ prompt, reply: prompt }));
  const document = readFileSync(join(packageRoot, "node_modules/piscina/README.md"), "utf8");
  const turn = (prompt: string) => guideTurn(engine, { caller, prompt, history });
  const timings = await compare(
    {
      "a chat message": (round) => turn(`${prompts[round % prompts.length]} (${round})`),
      "8 KB of prose": (round) => turn(document.slice(round, round + 8000)),
      "1 MB of prose": (round) => turn(document.repeat(100).slice(round + 200, 1e6)),
    },
    { rounds: 100 },
  );
  const rows = Object.entries(timings).map(([Message, time]) => ({
    Message,
    "Median ms": ms(time.medianMs),
    "p99 ms": ms(time.p99Ms),
  }));
  printTable("A turn's label, rules and block, with 30 rules and without recall", rows);
}

const TIME_TRACED_CALLS = `
import time
tracing, ToolCall = plugin("lanes.guidance.tracing"), plugin("tool_call").ToolCall
turn = plugin("lanes.replay").Turn.__new__(plugin("lanes.replay").Turn)
turn.id, turn.agent, turn.platform = "timed", agent(), "cli"
tracing.begin_turn(turn, plugin("caller").current("s1"))
text = '{"content": "' + "1|a line of a file\\\\n" * 250 + '"}'
calls = [ToolCall("read_file", {"path": f"src/{n}.py"}, {"turn_id": "timed"}, None) for n in range(count)]
started = time.perf_counter()
for call in calls:
    tracing.time_call(call, lambda: text)
noted = time.perf_counter()
tracing.end_turn(turn_id="timed", completed=True)
result = [(noted - started) * 1e6 / count, (time.perf_counter() - noted) * 1000]`;

const TIME_TURN = `
started_at = hermes.run("import time; agent(); result = time.perf_counter(); turn('What does the scheduler do?')")
result = (model.received_at[-1] - started_at) * 1000`;

async function inHermes(): Promise<void> {
  const off = { TALARIA_RULES: "0", TALARIA_TASK: "0", TALARIA_TRACE: "0", TALARIA_MEMORY: "0" };
  const [on, without] = await Promise.all([startHermes(), startHermes({ env: off })]);
  const turns = await compare(
    { on: () => on.outside(TIME_TURN), off: () => without.outside(TIME_TURN) },
    { rounds: 30 },
  );
  printTable(
    "From a user's message to the model's request, in Hermes",
    Object.entries(turns).map(([lanes, time]) => ({
      "Rules, label, trace and memory": lanes,
      "Median ms": ms(time.medianMs),
    })),
  );
  const rows = [];
  for (const count of [10, 100, 1000]) {
    const cost = (part: 0 | 1) => async () => (await on.inside<number[]>(TIME_TRACED_CALLS, { count }))[part];
    const { call, end } = await compare({ call: cost(0), end: cost(1) }, { rounds: 9, warmupRounds: 1 });
    rows.push({
      "Calls in the turn": count,
      "Added to a call, µs": ms(call.medianMs),
      "At the turn's end, ms": ms(end.medianMs),
    });
  }
  printTable("The trace, with results of 5 KB", rows);
  await Promise.all([on.close(), without.close()]);
}

const { data } = parseArgs({ options: { data: { type: "string" } }, strict: false }).values;
printMachine();
ruleQuality();
const home = mkdtempSync(join(tmpdir(), "talaria-bench-"));
const engine = await createEngine({
  home,
  settings: { memory: { enabled: false }, model: { path: await modelFolder() } },
});
await labelQuality(await engine.context.embedder.load());
if (typeof data === "string") rulesInTaskPrompts(data);
await turnInTheEngine(engine);
await engine.close();
rmSync(home, { recursive: true });
await inHermes();
