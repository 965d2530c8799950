import { mkdirSync, mkdtempSync, realpathSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { rgPath } from "@vscode/ripgrep";
import { TalariaError, toFailure } from "../../../common/errors.js";
import { packageRoot } from "../../../common/package.js";
import { defaultHermesHome, environment } from "../../config.js";
import { createEngine } from "../../index.js";
import { reportOf } from "../../runtime/run-program.js";
import { findHermesPython } from "../setup/find-hermes.js";
import { installPlugin } from "../setup/plugin-files.js";
import { type Step, stepsFor } from "./steps.js";

/** A step is repeated this often after its first call, unless that takes too long. */
const REPEATS = { rounds: 15, budgetMs: 2000 };
const HERMES_DEADLINE_MS = 300_000;
// JSON is YAML too.
const OFFLINE_CONFIG = JSON.stringify({
  model_catalog: { enabled: false },
  security: { tirith_enabled: false, allow_lazy_installs: false },
  lsp: { enabled: false },
});

export interface BenchRow {
  call: string;
  result: string;
  /** Each is a median, and is absent where the call failed or there is no Hermes. */
  engineMs?: number;
  stockMs?: number;
  talariaMs?: number;
}

export interface BenchReport {
  folder: string;
  rows: BenchRow[];
  hermesVersion?: string;
  /** Why a comparison is missing. */
  notes: string[];
}

interface HermesRun {
  version: string;
  steps: { timesMs: number[]; fault?: string }[];
}

function median(timesMs: number[] = []): number | undefined {
  return timesMs.toSorted((a, b) => a - b)[timesMs.length >> 1];
}

async function timeInEngine({ call, run }: Step): Promise<BenchRow> {
  try {
    const result = await run();
    const timesMs: number[] = [];
    const stopAt = performance.now() + REPEATS.budgetMs;
    while (timesMs.length < REPEATS.rounds && performance.now() < stopAt) {
      const started = performance.now();
      await run();
      timesMs.push(performance.now() - started);
    }
    return { call, result, engineMs: median(timesMs) };
  } catch (error) {
    return { call, result: `failed: ${toFailure(error).message}` };
  }
}

async function timeInHermes(python: string, home: string, steps: Step[], withPlugin: boolean): Promise<HermesRun> {
  mkdirSync(home);
  writeFileSync(join(home, "config.yaml"), OFFLINE_CONFIG);
  // Stock gets the same rg as the engine. Its login shell reads this after the system's profile has reset PATH.
  writeFileSync(join(home, ".bash_profile"), 'PATH="$BENCH_PATH"\n');
  if (withPlugin) installPlugin(home, { link: true });
  const PATH = [dirname(rgPath), environment.PATH].join(delimiter);
  const { SYSTEMROOT, LANG } = environment;
  const env = { PATH, BENCH_PATH: PATH, HOME: home, USERPROFILE: home, HERMES_HOME: home, SYSTEMROOT, LANG };
  const args = [
    "-P",
    "-B",
    join(packageRoot, "src", "hermes", "bench.py"),
    JSON.stringify({ steps, withPlugin, ...REPEATS }),
  ];
  return reportOf(python, args, { env, cwd: home, timeout: HERMES_DEADLINE_MS });
}

async function addHermes(report: BenchReport, steps: Step[], scratch: string): Promise<void> {
  const python = findHermesPython(defaultHermesHome());
  if (!python) {
    report.notes.push("No Hermes was found to compare with. Set TALARIA_HERMES_PYTHON to the Python that it runs on.");
    return;
  }
  for (const name of ["stock", "talaria"] as const) {
    try {
      const run = await timeInHermes(python, join(scratch, name), steps, name === "talaria");
      report.hermesVersion = run.version;
      for (const [at, row] of report.rows.entries()) {
        row[`${name}Ms`] = median(run.steps[at]?.timesMs);
        if (run.steps[at]?.fault) report.notes.push(`${row.call} (${name}): ${run.steps[at].fault}`);
      }
    } catch (error) {
      report.notes.push(`Hermes did not run on ${python}: ${toFailure(error).message}`);
      return;
    }
  }
}

/** Times real calls on a folder. All that they write goes to a scratch folder. */
export async function benchFolder(path: string): Promise<BenchReport> {
  const folder = resolve(path);
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new TalariaError("invalid_argument", `${folder} is not a folder`);
  }
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "talaria-bench-")));
  const engine = await createEngine({ home: join(scratch, "engine") });
  try {
    const report: BenchReport = { folder, rows: [], notes: [] };
    const steps = await stepsFor(engine, folder);
    for (const step of steps) report.rows.push(await timeInEngine(step));
    await engine.close();
    await addHermes(report, steps, scratch);
    return report;
  } finally {
    await engine.close();
    rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  }
}
