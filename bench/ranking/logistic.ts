import type { Weights } from "../../src/workers/rank/tool-scores.js";
import type { Signals } from "../../src/workers/rank/tool-signals.js";

const NEWTON_STEPS = 14;
const RIDGE = 0.3;

/** One turn: every tool's signals, and which tools it needed. */
export interface Example {
  signals: Signals;
  count: number;
  /** From 0 to 1. A tool that is absent has 0. */
  targets: Map<number, number>;
  weight: number;
}

/** Solves the system whose rows end in their right-hand sides. It is positive definite, so it needs no pivoting. */
function solve(rows: Float64Array[]): number[] {
  for (const [pivot, pivotRow] of rows.entries()) {
    for (const row of rows.filter((other) => other !== pivotRow)) {
      const factor = (row[pivot] as number) / (pivotRow[pivot] as number);
      for (const [column, value] of pivotRow.entries()) (row[column] as number) -= factor * value;
    }
  }
  return rows.map((row, at) => (row.at(-1) as number) / (row[at] as number));
}

/** Logistic regression with a ridge penalty, by Newton's method. */
export function fitLogistic(examples: Example[]): Weights {
  const names = ["bias", ...Object.keys(examples[0]?.signals ?? {})];
  const size = names.length;
  const inputs = new Float64Array(size);
  let weights = names.map(() => 0);
  for (let step = 0; step < NEWTON_STEPS; step++) {
    const rows = weights.map((weight, at) => new Float64Array(size + 1).with(at, RIDGE).with(size, -RIDGE * weight));
    for (const { signals, count, targets, weight } of examples) {
      const columns = names.map((name) => signals[name] ?? 1);
      for (let tool = 0; tool < count; tool++) {
        let sum = 0;
        for (let at = 0; at < size; at++) {
          const column = columns[at] as Float32Array | number;
          inputs[at] = typeof column === "number" ? column : (column[tool] as number);
          sum += (inputs[at] as number) * (weights[at] as number);
        }
        const chance = 1 / (1 + Math.exp(-sum));
        for (let at = 0; at < size; at++) {
          const [row, scaled] = [rows[at] as Float64Array, weight * (inputs[at] as number)];
          (row[size] as number) += scaled * ((targets.get(tool) ?? 0) - chance);
          const curvature = scaled * chance * (1 - chance);
          for (let other = 0; other < size; other++) (row[other] as number) += curvature * (inputs[other] as number);
        }
      }
    }
    weights = solve(rows).map((change, at) => change + (weights[at] as number));
  }
  return Object.fromEntries(names.map((name, at) => [name, Math.round((weights[at] as number) * 100) / 100]));
}
