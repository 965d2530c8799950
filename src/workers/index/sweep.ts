import { lstatSync, type Stats } from "node:fs";
import { Kind, type Listing, namesOf, STAMP_FIELDS } from "../../common/listing.js";
import { readFolder } from "./folders.js";

export interface Changes {
  /** The sizes of the files that lost their filter. */
  changedSizes: number[];
  /** Whether an entry came or went, so that rg must list the tree again. */
  reshaped: boolean;
}

function hasStamp(stamps: Float64Array, at: number, { size, mtimeMs, ctimeMs, ino }: Stats): boolean {
  return stamps[at] === size && stamps[at + 1] === mtimeMs && stamps[at + 2] === ctimeMs && stamps[at + 3] === ino;
}

/** Checks a range of entries against the disk, and takes the filter from each file that has changed. */
export function sweep({ listing, from, to }: { listing: Listing; from: number; to: number }): Changes {
  const { root, kinds, stamps, filterWords } = listing;
  const names = namesOf(listing, from, to);
  const sinceMs = Date.now();
  const changedSizes: number[] = [];
  try {
    for (let id = from; id < to; id++) {
      const isFolder = kinds[id] === Kind.folder;
      if (!isFolder && filterWords[id] === 0) continue;
      const path = root + names[id - from];
      const stats = lstatSync(path);
      if (hasStamp(stamps, id * STAMP_FIELDS, stats)) continue;
      if (isFolder) {
        // Saving through a temporary file changes a folder's times, yet leaves it with the same entries.
        const { hash, stamp } = readFolder(path, stats, sinceMs);
        if (hash !== listing.entryHashes[id]) return { changedSizes, reshaped: true };
        stamps.set(stamp, id * STAMP_FIELDS);
      } else {
        filterWords[id] = 0;
        changedSizes.push(stats.size);
      }
    }
  } catch {
    // An entry is gone or out of reach.
    return { changedSizes, reshaped: true };
  }
  return { changedSizes, reshaped: false };
}
