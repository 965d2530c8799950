import { mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import type { Call } from "../src/common/batch.js";
import { createEngine } from "../src/main/index.js";
import { compare, ms, printMachine, printTable, quantile, times } from "./support/compare.js";
import { type BenchHermes, startHermes } from "./support/hermes.js";
import { realTree } from "./support/trees.js";

type ToolCall = [tool: string, args: object];
type Round = Record<"first" | "last" | "tools", number>;
type Row = Record<string, string>;

const { values } = parseArgs({ options: { only: { type: "string" }, data: { type: "string" } } });
const work = realTree(6000);
const scratch = mkdtempSync(join(tmpdir(), "talaria-bench-"));
const sources = readdirSync(work, { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".py") && statSync(join(work, name)).size > 4000)
  .sort();
const source = (number: number) => sources[(number * 37) % sources.length] as string;
const many = <Item>(count: number, make: (at: number) => Item) => Array.from({ length: count }, (_, at) => make(at));
const terminal = (command: string): ToolCall => ["terminal", { command }];

// Each round is a new conversation with two batches. They differ, since Hermes answers a repeated read with a stub.
const TIME_BATCH = `
import json
def varied(args, number):
    return {**args, **({"offset": 1 + number} if "path" in args else {"command": args["command"] + " " * number})}
model.script(*([call(tool, **varied(args, number)) for tool, args in calls] for number in range(count)))
hermes.turn("go", session, **options)
results = [json.JSONDecoder().raw_decode(text)[0] for text in model.tool_results()]
assert len(results) == count * len(calls), results
assert all(each.get("content") or each.get("exit_code") == 0 for each in results), results
first, last = ((model.received_at[-back] - model.answered_at[-back - 1]) * 1000 for back in (count, 1))
result = {"first": first, "last": last, "tools": hermes.run("result = tools_ms")}`;
const TIME_TOOLS = `
import time
from run_agent import AIAgent
if with_plugin:
    plugin("lifecycle").ensure_attached()
run_tools = AIAgent._execute_tool_calls
def timed(*args, **options):
    global tools_ms
    started = time.perf_counter()
    run_tools(*args, **options)
    tools_ms = (time.perf_counter() - started) * 1000
AIAgent._execute_tool_calls = timed`;
let sessions = 0;

async function agentLoop(stock: BenchHermes, talaria: BenchHermes): Promise<void> {
  const short = [`head -20 ${source(0)}`, `wc -l ${source(1)}`, "ls part-0 | head", `grep -c def ${source(2)}`];
  const batches: [name: string, calls: ToolCall[], target: string][] = [
    ["16 reads of 100 lines", many(16, (at) => ["read_file", { path: source(at), limit: 100 }]), "5x"],
    ["4 short read-only commands", short.map(terminal), "2x"],
    ["4 admitted commands that each wait 200 ms", many(4, (at) => terminal(`sleep 0.2; echo ${at}`)), "3x"],
    ["1 short command", [terminal("echo hi")], ""],
  ];
  await Promise.all([stock, talaria].map((hermes) => hermes.inside(TIME_TOOLS, { with_plugin: hermes === talaria })));
  const run = (hermes: BenchHermes, calls: ToolCall[], options: object, count: number) =>
    hermes.outside<Round>(TIME_BATCH, { calls, options, count, session: `s${sessions++}` });
  const [whole, parts] = [[], []] as [Row[], Row[]];
  for (const [name, calls, target] of batches) {
    const [awake, fast] = [[], []] as [Round[], Round[]];
    await compare(
      {
        awake: async () => void awake.push(await run(stock, calls, { tool_delay: 0 }, 2)),
        fast: async () => void fast.push(await run(talaria, calls, {}, 2)),
      },
      { rounds: name.includes("wait") ? 3 : 7, warmupRounds: 0 },
    );
    const median = (rounds: Round[], part: keyof Round) =>
      quantile(
        rounds.slice(1).map((round) => round[part]),
        0.5,
      );
    const pair = (part: keyof Round) =>
      `${ms(median(awake, part))} / ${ms(median(fast, part))} = ${times(median(awake, part) / median(fast, part))}`;
    const [awakeMs, fastMs] = [median(awake, "last"), median(fast, "last")];
    const sleeps = calls[0]?.[0] === "terminal" && calls.length > 1;
    const stockMs = sleeps ? (await run(stock, calls, {}, 1)).last : awakeMs;
    whole.push({
      Batch: name,
      "Stock, ms": ms(stockMs),
      "Stock with `tool_delay=0`": ms(awakeMs),
      Talaria: ms(fastMs),
      "Gain from the sleep": sleeps ? times(stockMs / awakeMs) : "",
      "Gain from the rest": times(awakeMs / fastMs),
      Target: target,
    });
    parts.push({ Batch: name, "Running the tools only": pair("tools"), "A conversation's first batch": pair("first") });
  }
  printTable("From the model's tool calls to the next request", whole);
  printTable("Stock with `tool_delay=0` / Talaria, ms", parts);
}

const TIME_SCRIPT = `
import json, statistics, time
import hermes_tools
calls, seconds = CALLS, {"single": [], "batched": []}
ways = {
    "single": lambda calls: [getattr(hermes_tools, each["tool"])(**each["args"]) for each in calls],
    "batched": hermes_tools.parallel,
}
for turn in range(2 * ROUNDS):
    way = ("single", "batched", "batched", "single")[turn % 4]
    # Another limit makes it another read to Hermes.
    varied = [{**each, "args": {**each["args"], "limit": 100 + turn}} for each in calls]
    started = time.perf_counter()
    results = ways[way](varied)
    seconds[way].append(time.perf_counter() - started)
    assert all("content" in each or "total_count" in each for each in results), results
print(json.dumps({way: statistics.median(samples) * 1000 for way, samples in seconds.items()}))`;

async function scripts(talaria: BenchHermes): Promise<void> {
  const tinyRead = (at: number) => {
    const path = join(scratch, `tiny-${at}.txt`);
    writeFileSync(path, `line ${at}\n`);
    return { tool: "read_file", args: { path } };
  };
  const search = (at: number) => ({ tool: "search_files", args: { pattern: `^class Z\\w{${20 + at}}` } });
  const rows = [];
  for (const [name, calls, rounds] of [
    ["4 tiny reads", many(4, tinyRead), 60],
    ["16 tiny reads", many(16, tinyRead), 40],
    ["4 searches of the tree", many(4, search), 6],
  ] as const) {
    const code = TIME_SCRIPT.replace("CALLS", JSON.stringify(calls)).replace("ROUNDS", String(rounds));
    const { text } = await talaria.tool("execute_code", { code }, `s${sessions++}`);
    const { status, output } = JSON.parse(text);
    if (status !== "success") throw new Error(text);
    const { single, batched } = JSON.parse(output);
    rows.push({
      Calls: name,
      "One by one, ms": ms(single),
      "`parallel()`": ms(batched),
      Gain: times(single / batched),
    });
  }
  printTable("Inside execute_code, with Talaria", rows);
}

async function library(): Promise<void> {
  const engine = await createEngine({ home: join(scratch, "home") });
  const read = (at: number) => ({ tool: "read", args: { path: join(work, source(at)), limit: 100 } }) as const;
  const shell = (command: string) => ({ tool: "shell", args: { session: "s", cwd: work, command } }) as const;
  const batches: Record<string, Call[]> = {
    "16 reads": many(16, read),
    "4 short commands": many(4, (at) => shell(`wc -l ${source(at)}`)),
    "4 git commands": ["status -uno", "diff", "branch", "ls-files"].map((args) => shell(`git ${args}`)),
    "16 commands that each wait 20 ms": many(16, () => shell("sleep 0.02")),
  };
  const rows = [];
  for (const [name, calls] of Object.entries(batches)) {
    const oneByOne = async () => {
      for (const { tool, args } of calls) await engine[tool](args as never);
    };
    const { single, batch } = await compare(
      { single: oneByOne, batch: () => engine.batch(calls) },
      { rounds: name.includes("wait") ? 8 : 60, warmupRounds: name.includes("reads") ? 300 : 3 },
    );
    rows.push({
      Calls: name,
      "One by one, ms": ms(single.medianMs),
      Batch: ms(batch.medianMs),
      Gain: times(single.medianMs / batch.medianMs),
    });
  }
  printTable("engine.batch", rows);

  const { lanes, scheduler } = engine;
  const singles: Record<string, Record<"lane" | "scheduled", () => unknown>> = {
    read: { lane: () => lanes.read.readPages([read(0).args]), scheduled: () => scheduler.read(read(0).args) },
  };
  for (const command of ["echo hi", "ls -d .", "export A=1", "git branch", "git diff"]) {
    const { args } = shell(command);
    singles[`\`${command}\``] = { lane: () => lanes.shell.run(args), scheduled: () => scheduler.shell(args) };
  }
  const costs = [];
  for (const [name, contenders] of Object.entries(singles)) {
    const { lane, scheduled } = await compare(contenders, { rounds: 300, warmupRounds: 50 });
    costs.push({
      Call: name,
      "Lane alone, ms": lane.medianMs.toFixed(3),
      "Through the scheduler": scheduled.medianMs.toFixed(3),
    });
  }
  printTable("A single call", costs);
  await engine.close();
}

printMachine();
const wanted = (part: string) => values.only === undefined || values.only === part;
if (wanted("loop") || wanted("script")) {
  const config = { code_execution: { max_tool_calls: 10_000 } };
  const [stock, talaria] = await Promise.all([startHermes({ plugin: false, work }), startHermes({ work, config })]);
  if (wanted("loop")) await agentLoop(stock, talaria);
  if (wanted("script")) await scripts(talaria);
  await Promise.all([stock.close(), talaria.close()]);
}
if (wanted("library")) await library();
rmSync(scratch, { recursive: true });
