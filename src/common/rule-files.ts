import { readFileSync, type Stats, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { settledBefore, stampOf } from "./listing.js";

const IGNORE_FILES = [".gitignore", ".ignore", ".rgignore"];
const REPOSITORY_MARKS = [".git", ".jj"];

/** The names in a folder that can change which files rg searches. */
export const RULE_NAMES = [...IGNORE_FILES, ...REPOSITORY_MARKS];

/** Files that decide what rg searches, present or not, each with the state in which it was seen. */
export type RuleStates = [path: string, state: string][];

function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    // What cannot be reached is absent to rg as well.
    return undefined;
  }
}

export function textOf(path: string): string {
  try {
    return statOf(path)?.isFile() ? readFileSync(path, "utf8") : "";
  } catch {
    return "";
  }
}

function stateOf(stats: Stats | undefined): string {
  if (!stats) return "absent";
  return stats.isFile() ? stampOf(stats).join() : `${stats.dev}:${stats.ino}:${stats.mode}`;
}

/** A worktree's `.git` is a file that leads, through `commondir`, to the repository that holds the exclude file. */
function excludeFiles(folder: string): string[] {
  const git = join(folder, ".git");
  const linked = /^gitdir: (.*)/.exec(textOf(git))?.[1];
  if (linked === undefined) return statOf(git) ? [join(git, "info", "exclude")] : [];
  const pointer = resolve(folder, linked, "commondir");
  return [pointer, resolve(folder, linked, textOf(pointer).trim(), "info", "exclude")];
}

export function rulePathsIn(folder: string, names: string[] = RULE_NAMES): string[] {
  return [...names.map((name) => join(folder, name)), ...(names.includes(".git") ? excludeFiles(folder) : [])];
}

/** A file that changed around or after `sinceMs` gets a state that never compares equal. */
export function recordRules(paths: string[], sinceMs: number): RuleStates {
  return paths.map((path) => {
    const stats = statOf(path);
    return [path, stats?.isFile() && !settledBefore(stats, sinceMs) ? "in doubt" : stateOf(stats)];
  });
}

export function rulesHold(rules: RuleStates): boolean {
  return rules.every(([path, state]) => stateOf(statOf(path)) === state);
}
