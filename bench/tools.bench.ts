/** Reads, searches, commands and writes: through Hermes beside stock and direct, and through the library. */
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs, promisify } from "node:util";
import { rgPath } from "@vscode/ripgrep";
import { createEngine } from "../src/main/index.js";
import { modelFolder } from "../test/support/embedding-model.js";
import {
  type Contender,
  compare,
  ms,
  printMachine,
  printTable,
  quantile,
  type Timing,
  times,
} from "./support/compare.js";
import { startDirect } from "./support/direct.js";
import { type BenchHermes, startHermes } from "./support/hermes.js";
import { realTree } from "./support/trees.js";

const { values: options } = parseArgs({
  options: {
    rounds: { type: "string", default: "30" },
    only: { type: "string", default: "" },
    data: { type: "string" },
  },
});
const rounds = Number(options.rounds);
const run = promisify(execFile);
const tree = realTree(6000);
const scratch = mkdtempSync(join(tmpdir(), "talaria-bench-"));

const sources = readdirSync(tree, { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".py"))
  .map((name) => ({ path: join(tree, name), size: statSync(join(tree, name)).size }))
  .sort((a, b) => (a.path < b.path ? -1 : 1));
const ordinary = sources.filter(({ size }) => size > 8000 && size < 40_000).map(({ path }) => path);
const large = sources.reduce((a, b) => (b.size > a.size ? b : a)).path;
const longLine = join(scratch, "long-line.txt");
writeFileSync(longLine, `${"x".repeat(50_000_000)}\n`);
/** Another file in each round, from all over the tree. */
const fileOf = (round: number) => ordinary[(round * 37) % ordinary.length] as string;
const pageOf = (round: number) => ({ path: large, offset: 1 + ((round * 173) % 9000), limit: 500 });
/** Hermes blocks a search that is repeated word for word. */
const commonPattern = (round: number) =>
  ["import os", "import sys", "return None", "def __init__"][round % 4] as string;

/** A project of the contender's own, holding a fresh copy of the round's file. */
function fileToEdit(contender: string, round: number): string {
  const path = join(scratch, contender, `module_${round}.py`);
  mkdirSync(join(scratch, contender, ".git"), { recursive: true });
  writeFileSync(path, `${readFileSync(fileOf(round), "utf8")}\nREVISION = 1\n`);
  return path;
}

type Timings = Record<"stock" | "direct" | "talaria", Timing>;
interface Target {
  text: string;
  isMet(timings: Timings): boolean;
}
interface Row {
  call: string;
  tool: string;
  args(round: number, contender: string): object;
  /** What every result must hold. */
  proof: string;
  targets: Target[];
  rounds?: number;
}

const overStock = (ratio: number): Target => ({
  text: `${ratio}x stock`,
  isMet: ({ stock, talaria }) => stock.medianMs >= ratio * talaria.medianMs,
});
const nearDirect = (slackMs: number): Target => ({
  text: slackMs ? `direct + ${slackMs} ms` : "no slower than direct",
  isMet: ({ direct, talaria }) => talaria.medianMs <= direct.medianMs + slackMs,
});

const ROWS: Row[] = [
  {
    call: "read 100 lines",
    tool: "read_file",
    args: (round) => ({ path: fileOf(round), limit: 100 }),
    proof: "\\n100|",
    targets: [overStock(15), nearDirect(0.5)],
  },
  {
    call: "read a 500-line page of a large file",
    tool: "read_file",
    args: pageOf,
    proof: '"truncated": true',
    targets: [overStock(7), nearDirect(0)],
  },
  {
    call: "search one file",
    tool: "search_files",
    args: (round) => ({ pattern: "def |class |import ", path: fileOf(round) }),
    proof: '"matches',
    targets: [overStock(3), nearDirect(0)],
  },
  {
    call: "search a tree, 50 hits",
    tool: "search_files",
    args: (round) => ({ pattern: commonPattern(round), path: tree }),
    proof: '"matches_text"',
    targets: [overStock(1.5), nearDirect(0)],
  },
  {
    call: "search a tree, no match",
    tool: "search_files",
    args: (round) => ({ pattern: `absent_name_${round}`, path: tree }),
    proof: '"total_count": 0}',
    targets: [],
  },
  {
    call: "`echo hi`",
    tool: "terminal",
    args: () => ({ command: "echo hi" }),
    proof: '"hi"',
    targets: [overStock(2.5)],
  },
  {
    call: "`sleep 0.6`",
    tool: "terminal",
    args: () => ({ command: "sleep 0.6" }),
    proof: '"exit_code": 0',
    targets: [{ text: "610 ms", isMet: ({ talaria }) => talaria.medianMs <= 610 }],
    rounds: 5,
  },
  {
    call: "write_file",
    tool: "write_file",
    args: (round, contender) => ({ path: fileToEdit(contender, round), content: readFileSync(fileOf(round), "utf8") }),
    proof: '"files_modified"',
    targets: [overStock(2.5)],
  },
  {
    call: "patch",
    tool: "patch",
    args: (round, contender) => ({
      path: fileToEdit(contender, round),
      old_string: "REVISION = 1",
      new_string: "REVISION = 2",
    }),
    proof: '"success": true',
    targets: [overStock(2.5)],
  },
  {
    call: "read a file with a 50 MB line",
    tool: "read_file",
    args: (round) => ({ path: longLine, limit: 10 + round }),
    proof: "[truncated]",
    targets: [],
    rounds: 3,
  },
  {
    call: "patch a 20 MB file",
    tool: "patch",
    args(_, contender) {
      const path = join(scratch, `${contender}.log`);
      writeFileSync(path, Array.from({ length: 20_000 }, (_, line) => `line ${line}: ${"x".repeat(990)}\n`).join(""));
      return { path, old_string: "line 12345:", new_string: "patched:" };
    },
    proof: '"success": true',
    targets: [],
    rounds: 10,
  },
];

const figures = ({ medianMs, p99Ms }: Timing) => `${ms(medianMs)} (${ms(p99Ms)})`;

async function timeRow(row: Row, all: Record<keyof Timings, BenchHermes>): Promise<Timings> {
  const contender =
    (name: keyof Timings): Contender =>
    async (round) => {
      const result = await all[name].tool(row.tool, row.args(round, name));
      if (!result.text.includes(row.proof)) throw new Error(`${name}, ${row.call}: ${result.text.slice(0, 400)}`);
      return result.ms;
    };
  const contenders = { stock: contender("stock"), direct: contender("direct"), talaria: contender("talaria") };
  return compare(contenders, row.rounds ? { rounds: row.rounds, warmupRounds: 0 } : { rounds });
}

// V8 gives memory back once a thread has been still for about ten seconds.
const IDLE_MS = 15_000;
const SIDECAR_MB = `
import psutil, time
time.sleep(1)
result = psutil.Process(hermes.sidecar_pid()).memory_info().rss / 2**20`;

// Everything that Hermes does for the plugin at start, with the imports that Hermes has made by then.
const LOAD_MS = `
code = """
import time
from hermes_cli import config, plugins
config.load_config()
load = plugins.PluginManager._load_plugin
def timed(self, manifest):
    started = time.perf_counter()
    load(self, manifest)
    if manifest.name == "talaria":
        print((time.perf_counter() - started) * 1000)
plugins.PluginManager._load_plugin = timed
plugins.discover_plugins()
"""
result = [float(hermes.home.command("python", "-P", "-c", code).stdout) for _ in range(7)]`;

async function throughHermes(): Promise<void> {
  const [stock, direct, talaria] = await Promise.all([
    startHermes({ plugin: false, work: tree }),
    startDirect({ warmShell: true, work: tree }),
    startHermes({ work: tree }),
  ]);
  const all = { stock, direct, talaria };
  try {
    const startMb = await talaria.outside<number>(SIDECAR_MB);
    const withModel = await startHermes({ config: { talaria: { model: { path: await modelFolder() } } } });
    await sleep(IDLE_MS);
    const [idleMb = 0, modelMb = 0] = await Promise.all(
      [talaria, withModel].map((hermes) => hermes.outside<number>(SIDECAR_MB)),
    ).finally(withModel.close);
    // Straight to the sidecar, so that the first tool call is still cold.
    await talaria.inside("plugin('sidecar').call('read', {'path': path})", { path: longLine });
    const afterLineMb = await talaria.outside<number>(SIDECAR_MB);
    const timed: { row: Row; timings: Timings }[] = [];
    for (const row of ROWS.filter(({ call }) => call.includes(options.only))) {
      timed.push({ row, timings: await timeRow(row, all) });
    }
    const { text } = await stock.tool("terminal", { command: "rg --version" });
    if (!text.includes("ripgrep")) throw new Error("Stock Hermes has no rg, so its searches do not compare");
    printTable(
      "Through Hermes, warm: median (p99) in ms",
      timed.map(({ row, timings }) => ({
        Call: row.call,
        Stock: figures(timings.stock),
        Direct: figures(timings.direct),
        Talaria: figures(timings.talaria),
        "Against stock": times(timings.stock.medianMs / timings.talaria.medianMs),
        "Against direct": times(timings.direct.medianMs / timings.talaria.medianMs),
        Targets: row.targets.map(({ text, isMet }) => `${text}: ${isMet(timings) ? "met" : "MISSED"}`).join("; "),
      })),
    );
    printTable(
      "Through Hermes, cold: the first call of each kind in ms",
      timed.map(({ row, timings: { stock, direct, talaria } }) => ({
        Call: row.call,
        Stock: ms(stock.coldMs),
        Direct: ms(direct.coldMs),
        Talaria: ms(talaria.coldMs),
      })),
    );
    const usedMb = await talaria.outside<number>(SIDECAR_MB);
    const loadMs = quantile(await talaria.outside<number[]>(LOAD_MS), 0.5);
    printTable("Footprint", [
      { Measure: "Idle sidecar with the model, resident", Figure: `${modelMb.toFixed(0)} MB`, Target: "under 120 MB" },
      { Measure: "Idle sidecar with no model", Figure: `${idleMb.toFixed(0)} MB`, Target: "under 120 MB" },
      { Measure: "The same just after its start", Figure: `${startMb.toFixed(0)} MB` },
      { Measure: "The same after reading a 50 MB line", Figure: `${afterLineMb.toFixed(0)} MB` },
      { Measure: "The same after all the calls above", Figure: `${usedMb.toFixed(0)} MB` },
      { Measure: "Loading the plugin", Figure: `${ms(loadMs)} ms`, Target: "under 20 ms" },
    ]);
  } finally {
    await Promise.all(Object.values(all).map((hermes) => hermes.close()));
  }
}

async function throughLibrary(): Promise<void> {
  const engine = await createEngine({ home: join(scratch, "state") });
  const plainRead = async ({ path, offset = 1, limit }: { path: string; offset?: number; limit: number }) =>
    (await readFile(path, "utf8")).split("\n").slice(offset - 1, offset - 1 + limit);
  const plainSearch = (pattern: string, path: string) =>
    run("sh", ["-c", '"$0" -nH -e "$1" "$2" | head -n 50', rgPath, pattern, path]);
  const rows: [call: string, peer: string, runPeer: Contender, runEngine: Contender][] = [
    [
      "read 100 lines",
      "`readFile` and `split`",
      (round) => plainRead({ path: fileOf(round), limit: 100 }),
      (round) => engine.read({ path: fileOf(round), limit: 100 }),
    ],
    [
      "read a 500-line page of a large file",
      "`readFile` and `split`",
      (round) => plainRead(pageOf(round)),
      (round) => engine.read(pageOf(round)),
    ],
    [
      "search one file",
      "a fresh rg",
      (round) => run(rgPath, ["-nH", "def |class |import ", fileOf(round)]),
      (round) => engine.search({ pattern: "def |class |import ", path: fileOf(round) }),
    ],
    [
      "search a tree, 50 hits",
      "a fresh rg into `head`",
      (round) => plainSearch(commonPattern(round), tree),
      (round) => engine.search({ pattern: commonPattern(round), path: tree, limit: 50 }),
    ],
    [
      "`echo hi`",
      "a fresh `bash -c` (target: 2x)",
      () => run("bash", ["-c", "echo hi"]),
      () => engine.shell({ session: "bench", command: "echo hi" }),
    ],
  ];
  const table = [];
  for (const [call, name, runPeer, runEngine] of rows.filter(([call]) => call.includes(options.only))) {
    const { peer, talaria } = await compare({ peer: runPeer, talaria: runEngine }, { rounds: 2 * rounds });
    table.push({
      Call: call,
      Peer: name,
      "Its time": figures(peer),
      Talaria: figures(talaria),
      Ratio: times(peer.medianMs / talaria.medianMs),
      "Peer, cold": ms(peer.coldMs),
      "Talaria, cold": ms(talaria.coldMs),
    });
  }
  await engine.close();
  printTable("Through the library: median (p99) in ms", table);
}

printMachine();
try {
  await throughHermes();
  await throughLibrary();
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
