import { availableParallelism, cpus } from "node:os";
import { Bench } from "tinybench";

/** One timed call. One that times itself, inside Hermes for instance, returns its milliseconds. */
export type Contender = (round: number) => unknown;

export interface Timing {
  /** The first call, which is left out of the other figures. */
  coldMs: number;
  medianMs: number;
  p99Ms: number;
  samplesMs: number[];
}

export function quantile(samples: readonly number[], fraction: number): number {
  const sorted = samples.toSorted((a, b) => a - b);
  return sorted[Math.max(0, Math.ceil(fraction * sorted.length) - 1)] ?? Number.NaN;
}

async function timeOnce(contender: Contender, round: number): Promise<number> {
  const bench = new Bench({ iterations: 1, time: 0, warmup: false, throws: true });
  const run = async () => {
    const ownMs = await contender(round);
    return typeof ownMs === "number" ? { overriddenDuration: ownMs } : undefined;
  };
  const [task] = await bench.add("call", run, { async: true }).run();
  if (task?.result.state !== "completed") throw new Error("A timed call did not complete");
  return task.result.latency.mean;
}

/** Runs the contenders in turn, starting each round with the next one, so that all meet the same noise. */
export async function compare<Name extends string>(
  contenders: Record<Name, Contender>,
  { rounds = 50, warmupRounds = 3 } = {},
): Promise<Record<Name, Timing>> {
  const runs = Object.entries<Contender>(contenders).map(([name, call]) => ({ name, call, times: [] as number[] }));
  for (let round = 0; round <= warmupRounds + rounds; round++) {
    const first = round % runs.length;
    for (const run of [...runs.slice(first), ...runs.slice(0, first)]) run.times.push(await timeOnce(run.call, round));
  }
  const timings = runs.map(({ name, times }) => {
    const samplesMs = times.slice(1 + warmupRounds);
    return [
      name,
      { coldMs: times[0], medianMs: quantile(samplesMs, 0.5), p99Ms: quantile(samplesMs, 0.99), samplesMs },
    ];
  });
  return Object.fromEntries(timings);
}

export function ms(value: number): string {
  return value.toFixed(value < 10 ? 2 : value < 100 ? 1 : 0);
}

export function times(ratio: number): string {
  return `${ratio.toFixed(ratio < 10 ? 2 : 1)}x`;
}

/** Prints a Markdown table, ready for the docs. */
export function printTable(title: string, rows: Record<string, string | number>[]): void {
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const line = (cells: (string | number)[]) => `| ${cells.join(" | ")} |`;
  const body = rows.map((row) => line(columns.map((column) => row[column] ?? "")));
  console.log([`\n${title}\n`, line(columns), line(columns.map(() => "---")), ...body].join("\n"));
}

export function printMachine(): void {
  console.log(`${process.platform}, ${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.version}`);
}
