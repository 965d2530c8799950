import { statSync } from "node:fs";
import { TalariaError } from "../../common/errors.js";
import { sharedArray } from "../../common/shared-array.js";
import { readBlocks } from "./blocks.js";
import { checkFileSystem } from "./file-systems.js";
import { findMappedInodes } from "./filters.js";

export { buildFilters, findMappedInodes } from "./filters.js";
export { survey } from "./survey.js";
export { sweepFiles, sweepFolders } from "./sweep.js";

export function modifiedTimes(paths: string[]): number[] {
  return paths.map((path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);
}

/** Throws unless every later write to the file must change its times. */
export function requireHonestTimes(path: string): void {
  checkFileSystem(path);
  if (findMappedInodes(sharedArray(Int32Array, 1)).has(statSync(path).ino)) {
    throw new TalariaError("declined", `${path} is mapped for writing`);
  }
}

function holdsNoNul(blocks: Iterable<Buffer>): boolean {
  for (const block of blocks) if (block.includes(0)) return false;
  return true;
}

export function areAllText(paths: string[]): boolean {
  return paths.every((path) => readBlocks(path, 0, holdsNoNul));
}
