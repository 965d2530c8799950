// Every feature through each interface that offers it, at its usual size and at ten times that.
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { modelFolder } from "../test/support/embedding-model.js";
import { files } from "./features/files.js";
import { memory } from "./features/memory.js";
import { reports } from "./features/reports.js";
import { turns } from "./features/turns.js";
import { INTERFACES, type Interface, openWorld, type Trial, type Way } from "./features/world.js";
import { ms, printMachine, printTable, quantile, times } from "./support/compare.js";
import { realTree } from "./support/trees.js";

const PARTS = { files, memory, turns, reports };
const USUAL_FILES = 800;
const WARM_UP_MS = 100;
const BUDGET_MS = 200;
const MIN_CALLS = 3;
/** A call that takes longer is timed once. */
const SLOW_MS = 1000;

const { values } = parseArgs({
  options: {
    only: { type: "string" },
    sources: { type: "string", default: join(dirname(process.execPath), "../lib/node_modules/npm") },
    scales: { type: "string", default: "1,10" },
    keyword: { type: "boolean" },
  },
});
const only = values.only?.split(",");
const features = Object.entries(PARTS).flatMap(([part, table]) =>
  Object.entries(table).filter(([name]) => !only || only.includes(part) || only.includes(name)),
);
if (features.length === 0) throw new Error(`--only takes features, or parts: ${Object.keys(PARTS).join(", ")}`);

let calls = 0;

/** The times of as many checked calls as fit in `budgetMs`. */
async function sample(way: Way, check: Trial["check"], budgetMs: number): Promise<number[]> {
  const samples: number[] = [];
  const started = performance.now();
  do {
    const call = calls++;
    const answer = await way(call);
    await check(answer.text, call);
    samples.push(answer.ms);
  } while (performance.now() - started < budgetMs);
  return samples;
}

async function medianMs(way: Way, check: Trial["check"]): Promise<number> {
  await sample(way, check, WARM_UP_MS);
  const samples = await sample(way, check, BUDGET_MS);
  while (samples.length < MIN_CALLS && (samples[0] as number) < SLOW_MS) samples.push(...(await sample(way, check, 0)));
  return quantile(samples, 0.5);
}

type Result = { size: string } & Partial<Record<Interface, number>>;

async function timeAll(scale: number): Promise<Result[]> {
  const model = values.keyword ? { enabled: false } : { path: await modelFolder() };
  const treeScale = features.some(([name]) => name in files) ? scale : 1;
  const world = await openWorld(scale, realTree(USUAL_FILES * treeScale, values.sources), { model });
  const results: Result[] = [];
  try {
    for (const [name, setUp] of features) {
      const started = performance.now();
      const trial = await setUp(world);
      const result: Result = { size: trial.size };
      for (const face of INTERFACES) if (trial[face]) result[face] = await medianMs(trial[face], trial.check);
      results.push(result);
      console.error(`${name}, ${trial.size}: done in ${((performance.now() - started) / 1000).toFixed(1)} s`);
    }
  } finally {
    await world.close();
  }
  return results;
}

const [usualScale = 1, largeScale = 10] = values.scales.split(",").map(Number);
const [usual, large] = [await timeAll(usualScale), await timeAll(largeScale)];

const rows = features.map(([name], at) => ({ name, small: usual[at] as Result, big: large[at] as Result }));

/** A cell for each of `faces` that offers the feature. */
function cells(faces: readonly Interface[], { small, big }: (typeof rows)[0], cell: (a: number, b: number) => string) {
  return Object.fromEntries(faces.map((face) => [face, small[face] && big[face] ? cell(small[face], big[face]) : ""]));
}

printMachine();
printTable(
  "Median ms: usual / large (growth)",
  rows.map((row) => ({
    Feature: row.name,
    "Usual size": row.small.size,
    ...cells(INTERFACES, row, (small, big) => `${ms(small)} / ${ms(big)} (${times(big / small)})`),
  })),
);
printTable(
  "Against the library: usual / large",
  rows.flatMap((row) => {
    const [first, second] = [row.small.Library, row.big.Library];
    if (!first || !second || INTERFACES.filter((face) => row.small[face]).length === 1) return [];
    const ratios = (small: number, big: number) => `${ms(small / first)}x / ${ms(big / second)}x`;
    return { Feature: row.name, ...cells(INTERFACES.slice(1), row, ratios) };
  }),
);
