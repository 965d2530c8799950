import { readFileSync } from "node:fs";
import { join } from "node:path";

export const SETS = ["locomo", "prefeval", "bfcl-memory"] as const;

export interface Note {
  scope: string;
  id: string;
  text: string;
}

export interface Question {
  scope: string;
  prompt: string;
  /** Any one of these ids is a hit. With none, the right answer is to recall nothing. */
  needs: string[];
}

function readLines<Row>(...path: string[]): Row[] {
  const lines = readFileSync(join(...path), "utf8").split("\n");
  return lines.filter((line) => line.trim()).map((line) => JSON.parse(line));
}

export function readSet(data: string, set: (typeof SETS)[number]): { notes: Note[]; questions: Question[] } {
  return {
    notes: readLines(data, "memory", set, "corpus.jsonl"),
    questions: readLines(data, "memory", set, "cases.jsonl"),
  };
}

/** Prompts that need no memory, dealt out over the scopes of `notes`. */
export function unrelatedQuestions(data: string, notes: Note[]): Question[] {
  const scopes = [...new Set(notes.map((note) => note.scope))];
  return readLines<{ turns: [{ prompt: string }] }>(data, "tools/no-tool/cases.jsonl").map(({ turns }, position) => ({
    scope: scopes[position % scopes.length] as string,
    prompt: turns[0].prompt,
    needs: [],
  }));
}

/** Every third question was kept aside while the weights were chosen. */
export function isKeptAside(position: number): boolean {
  return position % 3 === 2;
}
