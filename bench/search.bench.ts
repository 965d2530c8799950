/** Searches of real trees with the index, beside plain rg and fff: through the library and through Hermes. */
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, extname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { FileFinder } from "@ff-labs/fff-node";
import { rgPath } from "@vscode/ripgrep";
import fc from "fast-check";
import { createEngine, type Engine } from "../src/main/index.js";
import { WORKER_COUNT } from "../src/main/runtime/pool.js";
import { compare, ms, printMachine, printTable, quantile, type Timing, times } from "./support/compare.js";
import { type BenchHermes, startHermes } from "./support/hermes.js";
import { realTree } from "./support/trees.js";

const { values: options } = parseArgs({
  options: {
    data: { type: "string" },
    files: { type: "string", default: "6000,50000" },
    queries: { type: "string", default: "20" },
    seed: { type: "string", default: "1" },
    "model-ms": { type: "string", default: "300" },
    only: { type: "string", default: "" },
  },
});
const count = Number(options.queries);
const modelMs = Number(options["model-ms"]);
const RETRIES_OF_SLOWEST = 3;
// Patterns that the index cannot help: no literal, too short a one, or one that most files hold.
const HARD_PATTERNS = ["\\b[A-Z]{19}\\b", "import", "return.*\\d{9}", "(?i)self.*zq"];

// Started from Python, which is the quickest way to start it, and timed there.
const TIME_RG = `
import subprocess, time
started = time.perf_counter()
with subprocess.Popen(command, cwd=cwd, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as rg:
    if stop_after:
        sum(1 for _ in zip(range(stop_after), rg.stdout))
        rg.kill()
    else:
        rg.stdout.read()
result = (time.perf_counter() - started) * 1000`;

// One turn of the real loop: the model thinks, then searches. Each search is timed where the loop calls it.
const TIME_SEARCHES = `
import contextlib, io, run_agent, time
dispatch, times = run_agent.handle_function_call, []
def timed(name, *args, **options):
    started = time.perf_counter()
    text = dispatch(name, *args, **options)
    if name == "search_files":
        assert "total_count" in text and "error" not in json.loads(text), text
        times.append((time.perf_counter() - started) * 1000)
    return text
run_agent.handle_function_call = timed
with contextlib.redirect_stdout(io.StringIO()):
    turn("Search.", session)
run_agent.handle_function_call = dispatch
result = times`;

const SCRIPT_SEARCHES = `
import time
def after_thinking(pattern, think_s=think_s):
    return lambda _: time.sleep(think_s) or [call("search_files", pattern=pattern)]
model.script(*map(after_thinking, patterns))`;

function draw<Item>(items: Item[], howMany: number): Item[] {
  const positions = fc.sample(fc.noBias(fc.nat(items.length - 1)), { seed: Number(options.seed), numRuns: howMany });
  return positions.map((position) => items[position] as Item);
}

/** Agents wrote these for grep. In its basic syntax, a backslash turns the special meaning of `(){}|+?` on. */
function agentPatterns(data: string): string[] {
  const lines = readFileSync(join(data, "search/patterns.jsonl"), "utf8").trim().split("\n");
  return lines
    .map((line) => JSON.parse(line))
    .filter(({ syntax }) => syntax !== "fixed")
    .map(({ pattern, syntax, ignore_case }) => {
      const swap = (sign: string): string => (sign.length > 1 ? sign.slice(1) : `\\${sign}`);
      return (ignore_case ? "(?i)" : "") + (syntax === "bre" ? pattern.replace(/\\?[(){}|+?]/g, swap) : pattern);
    });
}

/** Each file's distinct identifiers have equal chances, so common names come up as well as rare ones. */
function identifiersIn(files: string[]): string[] {
  return files.flatMap((file) => {
    const names = [...new Set(readFileSync(file, "utf8").match(/\b[A-Za-z_]\w{5,40}\b/g))];
    return names.length > 0 ? draw(names, 1) : [];
  });
}

function ratios(peer: Timing, ours: Pick<Timing, "samplesMs">): number[] {
  return ours.samplesMs.map((sample, query) => (peer.samplesMs[query] as number) / sample);
}

async function benchTree(fileCount: number, hermes: BenchHermes, engine: Engine, tree: string) {
  const files = readdirSync(tree, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && !entry.parentPath.includes(".git"))
    .map((entry) => join(entry.parentPath, entry.name))
    .sort();
  const isValid = (pattern: string) =>
    engine.search({ pattern, path: rgPath, mode: "files" }).then(Boolean, () => false);
  const patterns: string[] = [];
  for (const pattern of options.data ? draw(agentPatterns(options.data), count / 2) : []) {
    if (await isValid(pattern)) patterns.push(pattern);
  }
  patterns.push(...identifiersIn(draw(files, 2 * count)).slice(0, count - patterns.length));
  const globs = draw(files, count).map((file, at) =>
    at % 3 ? `*${basename(file).slice(0, 8)}*` : `*${extname(file)}`,
  );

  const rg = (args: string[], stop_after = 0) =>
    hermes.outside<number>(TIME_RG, { command: [rgPath, ...args, "."], cwd: tree, stop_after });
  const grep = (pattern: string, stopAfter = 0) => rg(["-n", "--no-heading", "-e", pattern], stopAfter);
  const search = (pattern: string) => engine.search({ pattern, path: ".", cwd: tree });
  const each = (items: string[], call: (item: string) => unknown) => (round: number) =>
    call(items[(round + items.length - 1) % items.length] as string);
  const everyOnce = (items: string[]) => ({ rounds: items.length, warmupRounds: 0 });
  const wanted = (part: string) => !options.only || options.only.split(",").includes(part);
  const rows: Record<string, string | number>[] = [];
  const report = (row: string, ours: Pick<Timing, "samplesMs">, peer: Timing, target: string, more = {}) =>
    rows.push({
      row,
      "rg ms": ms(peer.medianMs),
      "Talaria ms": ms(quantile(ours.samplesMs, 0.5)),
      "median speed-up": times(quantile(ratios(peer, ours), 0.5)),
      target,
      ...more,
    });

  /** One sample of a query is mostly noise, so the slowest few are timed again. */
  async function reportWorst(row: string, suspects: string[], timeOurs: (pattern: string) => unknown) {
    const results = [];
    for (const pattern of suspects) {
      const contenders = { rg: () => grep(pattern), talaria: () => timeOurs(pattern) };
      const timings = await compare(contenders, { rounds: RETRIES_OF_SLOWEST, warmupRounds: 0 });
      results.push({ pattern, ...timings, cost: 1 / quantile(ratios(timings.rg, timings.talaria), 0.5) });
    }
    const worst = results.reduce((a, b) => (b.cost > a.cost ? b : a));
    report(`${row}: \`${worst.pattern}\``, worst.talaria, worst.rg, "0.87x");
  }

  if (wanted("building")) {
    // A new engine for each sample, so that each search meets a build that has just begun or is well under way.
    let delayMs = 0;
    await reportWorst("worst during the build", ["absent from the tree"], async (pattern) => {
      const building = await createEngine({ home: join(scratch, "building") });
      // Starting the workers is no part of a build.
      await Promise.all(
        Array.from({ length: WORKER_COUNT }, () => building.context.pool.run("index", "modifiedTimes", [])),
      );
      for (const _ of [1, 2]) await building.search({ pattern: "import", path: ".", cwd: tree, limit: 1 });
      await sleep(delayMs);
      delayMs += fileCount / 100;
      const startedAt = performance.now();
      await building.search({ pattern, path: ".", cwd: tree });
      const tookMs = performance.now() - startedAt;
      await building.close();
      return tookMs;
    });
  }

  for (const pattern of patterns.slice(0, 2)) await search(pattern);
  await engine.settled();
  const built = engine.lanes.search.status().folders[0];

  if (wanted("library")) {
    const created = FileFinder.create({ basePath: tree });
    if (!created.ok) throw new Error(created.error);
    const fff = created.value;
    await fff.waitForIndexReady(60_000);
    const content = await compare(
      {
        rg: each(patterns, grep),
        stopped: each(patterns, (pattern) => grep(pattern, 51)),
        talaria: each(patterns, search),
        fff: each(patterns, (pattern) => fff.grep(pattern, { mode: "regex", smartCase: false, pageSize: 50 })),
      },
      everyOnce(patterns),
    );
    const names = await compare(
      {
        rg: each(globs, (glob) => rg(["--files", "-g", glob])),
        talaria: each(globs, (pattern) => engine.search({ pattern, mode: "names", path: ".", cwd: tree })),
        fff: each(globs, (glob) => fff.glob(`**/${glob}`, { pageSize: 50 })),
      },
      everyOnce(globs),
    );
    fff.destroy();
    report("library, back to back", content.talaria, content.rg, "4x", { "fff ms": ms(content.fff.medianMs) });
    report("the same, rg stopped at 51 lines", content.talaria, content.stopped, "");
    report("file names", names.talaria, names.rg, "3x", { "fff ms": ms(names.fff.medianMs) });
    const speedUps = ratios(content.rg, content.talaria);
    const slowest = patterns[speedUps.indexOf(Math.min(...speedUps))] as string;
    if (wanted("worst")) await reportWorst("worst query", [slowest, ...HARD_PATTERNS], search);
  }

  if (wanted("hermes")) {
    const turn = async (asked: string[], session: string) => {
      await hermes.outside(SCRIPT_SEARCHES, { patterns: asked, think_s: modelMs / 1000 });
      return hermes.inside<number[]>(TIME_SEARCHES, { session });
    };
    await turn(["first search", "second search"], "warm-up");
    await hermes.inside("plugin('sidecar').call('settled')");
    const samplesMs = await turn(patterns, "timed");
    const plain = await compare({ rg: each(patterns, grep) }, everyOnce(patterns));
    report(`Hermes, after ${modelMs} ms of model time`, { samplesMs }, plain.rg, fileCount > 20_000 ? "10x" : "5x");
  }

  const megabytes = ((built?.bytes ?? 0) / 2 ** 20).toFixed(1);
  printTable(`${built?.files} files: index built in ${built?.buildMs} ms, ${megabytes} MB`, rows);
}

const scratch = mkdtempSync(join(tmpdir(), "talaria-bench-"));
printMachine();
if (!options.data) console.log("With no --data folder, every pattern is an identifier from the tree.");
for (const fileCount of options.files.split(",").map(Number)) {
  const tree = realTree(fileCount);
  const hermes = await startHermes({ work: tree });
  const engine = await createEngine({ home: scratch });
  try {
    await benchTree(fileCount, hermes, engine, tree);
  } finally {
    await Promise.all([engine.close(), hermes.close()]);
  }
}
rmSync(scratch, { recursive: true });
