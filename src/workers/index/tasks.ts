import { statSync } from "node:fs";
import { readBlocks } from "./blocks.js";

export { buildFilters, findMappedInodes } from "./filters.js";
export { survey } from "./survey.js";
export { sweepFiles, sweepFolders } from "./sweep.js";

export function modifiedTimes(paths: string[]): number[] {
  return paths.map((path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);
}

function holdsNoNul(blocks: Iterable<Buffer>): boolean {
  for (const block of blocks) if (block.includes(0)) return false;
  return true;
}

export function areAllText(paths: string[]): boolean {
  return paths.every((path) => readBlocks(path, 0, holdsNoNul));
}
