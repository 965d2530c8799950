import type { Command } from "commander";
import type { BenchReport, BenchRow } from "../../bench/folder-bench.js";
import { addCommand, type OutputOptions, print } from "../action.js";
import { columns } from "../style.js";

function duration(ms: number | undefined): string {
  return ms === undefined ? "-" : `${ms.toFixed(ms < 10 ? 2 : 1)} ms`;
}

function comparison({ stockMs, talariaMs }: BenchRow): string[] {
  return [duration(stockMs), duration(talariaMs), stockMs && talariaMs ? `${(stockMs / talariaMs).toFixed(1)}x` : "-"];
}

function describe({ folder, rows, hermesVersion, notes }: BenchReport): string {
  const compared = (cells: string[]): string[] => (hermesVersion ? cells : []);
  const table = columns([
    ["Call", "Engine", ...compared([`Hermes ${hermesVersion}`, "With Talaria", "Speed-up"]), "Result"],
    ...rows.map((row) => [row.call, duration(row.engineMs), ...compared(comparison(row)), row.result]),
  ]);
  return [`Median times of warm calls on ${folder}`, table, ...notes].join("\n\n");
}

export function addBenchCommand(program: Command): void {
  addCommand(program, "bench [folder]", "time reads, searches and commands on a folder, beside stock Hermes").action(
    async (folder: string | undefined, options: OutputOptions) => {
      const { benchFolder } = await import("../../bench/folder-bench.js");
      print(options, await benchFolder(folder ?? "."), describe);
    },
  );
}
