import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import type { TaskSize } from "../src/common/guidance.js";
import { packageRoot } from "../src/common/package.js";
import { createEngine } from "../src/main/index.js";
import { detectRules } from "../src/main/lanes/rules/detect.js";
import { labelTask } from "../src/main/lanes/task/label.js";
import { guideTurn } from "../src/main/turn.js";
import { compare, ms, printMachine, printTable } from "./support/compare.js";
import { startHermes } from "./support/hermes.js";

interface Labelled {
  label: string;
  half: "tuning" | "aside" | "later";
  language: string;
  prompt: string;
  previousPrompt?: string;
  previousReply?: string;
}

const SIZES: TaskSize[] = ["trivial", "simple", "moderate", "complex"];

function readLines<Row>(path: string): Row[] {
  return readFileSync(path, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

function percent(part: number, whole: number): string {
  return `${((100 * part) / whole).toFixed(1)}% (${part}/${whole})`;
}

function parts(file: string): Record<"tuning" | "aside" | "aside, not English" | "later", Labelled[]> {
  const rows = readLines<Labelled>(join(packageRoot, "bench/data", file));
  const aside = rows.filter((row) => row.half === "aside");
  const tuning = rows.filter((row) => row.half === "tuning");
  return {
    tuning,
    aside,
    "aside, not English": aside.filter((row) => row.language !== "en"),
    later: rows.filter((row) => row.half === "later"),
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
  const by = (cuts: number[]) => (row: Labelled) => SIZES[cuts.filter((cut) => row.prompt.length > cut).length];
  const steps = Array.from({ length: 50 }, (_, step) => step * 3);
  const all = steps.flatMap((a) =>
    steps.flatMap((b) => steps.flatMap((c) => (a <= b && b <= c ? [by([a, b, c])] : []))),
  );
  const scores = all.map((label) => rows.filter((row) => label(row) === row.label).length);
  return all[scores.indexOf(Math.max(...scores))] ?? by([]);
}

function labelQuality(): void {
  const halves = parts("task-labels.jsonl");
  const byLength = fitLengths(halves.tuning);
  const byTalaria = ({ prompt, previousPrompt = "", previousReply }: Labelled) =>
    labelTask(prompt, previousReply ? [{ prompt: previousPrompt, reply: previousReply }] : []).label;
  const rows = Object.entries(halves).map(([Part, messages]) => {
    const agreement = (label: typeof byLength) =>
      percent(messages.filter((row) => label(row) === row.label).length, messages.length);
    return { Part, Talaria: agreement(byTalaria), "Length alone": agreement(byLength) };
  });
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

async function turnInTheEngine(): Promise<void> {
  const home = mkdtempSync(join(tmpdir(), "talaria-bench-"));
  const engine = await createEngine({ home, settings: { memory: { enabled: false } } });
  const caller = { platform: "cli", sender: "", chat: "", group: false, owner: true, session: "s" };
  for (let rule = 0; rule < 30; rule++)
    await engine.lanes.rules.add({ scope: "owner", text: `Always run check${rule}` });
  const prompts = parts("task-labels.jsonl").aside.map((row) => row.prompt);
  const history = prompts.slice(0, 6).map((prompt) => ({ prompt, reply: prompt }));
  const document = readFileSync(join(packageRoot, "node_modules/piscina/README.md"), "utf8");
  const turn = (prompt: string) => guideTurn(engine, { caller, prompt, history });
  const timings = await compare(
    {
      "a chat message": (round) => turn(prompts[round % prompts.length] ?? ""),
      "8 KB of prose": () => turn(document.slice(0, 8000)),
      "1 MB of prose": () => turn(document.repeat(100).slice(0, 1e6)),
    },
    { rounds: 150 },
  );
  const rows = Object.entries(timings).map(([Message, time]) => ({
    Message,
    "Median ms": ms(time.medianMs),
    "p99 ms": ms(time.p99Ms),
  }));
  printTable("A turn's label, rules and block, with 30 rules and without recall", rows);
  await engine.close();
  rmSync(home, { recursive: true });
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
labelQuality();
if (typeof data === "string") rulesInTaskPrompts(data);
await turnInTheEngine();
await inHermes();
