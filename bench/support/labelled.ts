import { readFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "../../src/common/package.js";

/** A row of bench/data/rules.jsonl or task-labels.jsonl. */
export interface Labelled {
  label: string;
  part: "tuning" | "aside" | "extra" | "later";
  language: string;
  prompt: string;
  previousPrompt?: string;
  previousReply?: string;
}

export function readLines<Row>(path: string): Row[] {
  return readFileSync(path, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

export function labelled(file: string, ...parts: Labelled["part"][]): Labelled[] {
  return readLines<Labelled>(join(packageRoot, "bench/data", file)).filter((row) => parts.includes(row.part));
}
