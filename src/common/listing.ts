import type { Stats } from "node:fs";

/** What rg does with an entry. It skips those that are hidden or ignored. */
export const Kind = { file: 0, folder: 1, skippedFile: 2, skippedFolder: 3 } as const;

export const STAMP_FIELDS = 4;

/** Every file and folder that rg meets on its walk, in path order and in shared memory. Entry 0 is the root. */
export interface Listing {
  /** The root's absolute path, with a separator at its end. */
  root: string;
  /** Paths from the root, each ended by a NUL, and where each starts. */
  names: Uint8Array;
  nameStarts: Uint32Array;
  kinds: Uint8Array;
  parents: Int32Array;
  /** Size, times and inode from just before a file was filtered or a folder was read. */
  stamps: Float64Array;
  /** For a folder, a hash of its entries' names and types. */
  entryHashes: Float64Array;
  /** Where a file's filter lies. A file with a length of 0 has none, and is always searched. */
  slabIds: Int32Array;
  filterStarts: Int32Array;
  filterWords: Int32Array;
  /** 1 if the file had no NUL when it was filtered. */
  isText: Uint8Array;
}

export function namesOf({ names, nameStarts, kinds }: Listing, from = 0, to = kinds.length): string[] {
  const start = nameStarts[from] as number;
  return Buffer.from(names.buffer, start, (nameStarts[to] as number) - start - 1)
    .toString()
    .split("\0");
}

export function stampOf({ size, mtimeMs, ctimeMs, ino }: Stats): number[] {
  return [size, mtimeMs, ctimeMs, ino];
}

/** Longer than a tick of the kernel's coarse clock, which gives files their times. */
export const CLOCK_TICK_MS = 20;
const COARSE_TICK_MS = 2000 + CLOCK_TICK_MS;

/** Whether any write after `sinceMs` must give the file a new stamp. One in the same tick as the last would not. */
export function settledBefore({ ctimeMs }: Stats, sinceMs: number): boolean {
  return ctimeMs + (ctimeMs % 1000 === 0 ? COARSE_TICK_MS : CLOCK_TICK_MS) < sinceMs;
}
