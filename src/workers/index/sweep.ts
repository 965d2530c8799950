import { lstatSync, readdirSync, type Stats } from "node:fs";
import { Kind, type Listing, namesOf, STAMP_FIELDS } from "../../common/listing.js";
import { RULE_NAMES } from "../../common/rule-files.js";
import { hasClearName, readFolder } from "./folders.js";

const MAX_NEW_FILES = 256;

export interface Range {
  listing: Listing;
  from: number;
  to: number;
}

/** How folders differ from their listing. Whether rg would search a new file is not known until it lists again. */
export interface Drift {
  goneIds: number[];
  newFiles: string[];
  newFolders: string[];
}

function hasStamp(stamps: Float64Array, id: number, { size, mtimeMs, ctimeMs, ino }: Stats): boolean {
  const at = id * STAMP_FIELDS;
  return stamps[at] === size && stamps[at + 1] === mtimeMs && stamps[at + 2] === ctimeMs && stamps[at + 3] === ino;
}

function nameReader({ names, nameStarts }: Listing): (id: number) => string {
  const bytes = Buffer.from(names.buffer);
  return (id) => bytes.toString("utf8", nameStarts[id], (nameStarts[id + 1] as number) - 1);
}

/** Adds what lies in the folder `name` and is not `known`, and takes from `known` what is still there. */
function addNewEntries(root: string, name: string, known: Map<string, number>, drift: Drift): void {
  for (const entry of readdirSync(root + name, { withFileTypes: true })) {
    const path = name ? `${name}/${entry.name}` : entry.name;
    if (known.delete(entry.isDirectory() ? `${path}/` : entry.isFile() ? path : "")) continue;
    const count = drift.newFiles.length + drift.newFolders.length;
    if (RULE_NAMES.includes(entry.name) || !hasClearName(entry) || count >= MAX_NEW_FILES) throw new Error("Too new");
    if (entry.isFile()) drift.newFiles.push(path);
    if (!entry.isDirectory()) continue;
    drift.newFolders.push(path);
    addNewEntries(root, path, new Map(), drift);
  }
}

function addDrift(listing: Listing, id: number, drift: Drift): void {
  const { root, kinds, parents } = listing;
  const nameOf = nameReader(listing);
  const known = new Map<string, number>();
  for (let child = parents.indexOf(id, id + 1); child >= 0; child = parents.indexOf(id, child + 1)) {
    const isFolder = kinds[child] === Kind.folder || kinds[child] === Kind.skippedFolder;
    known.set(nameOf(child) + (isFolder ? "/" : ""), child);
  }
  addNewEntries(root, nameOf(id), known, drift);
  drift.goneIds = drift.goneIds.concat([...known.values()]);
}

/** Checks the folders in a range against the disk. Gives undefined if they have changed past describing. */
export function sweepFolders({ listing, from, to }: Range): Drift | undefined {
  const { root, kinds, stamps, entryHashes } = listing;
  const nameOf = nameReader(listing);
  const sinceMs = Date.now();
  const drift: Drift = { goneIds: [], newFiles: [], newFolders: [] };
  try {
    for (let id = from; id < to; id++) {
      if (kinds[id] !== Kind.folder) continue;
      const path = root + nameOf(id);
      const stats = lstatSync(path);
      if (hasStamp(stamps, id, stats)) continue;
      if (!stats.isDirectory() || stats.ino !== stamps[(id + 1) * STAMP_FIELDS - 1]) return undefined;
      // Saving through a temporary file changes a folder's times, yet leaves it with the same entries.
      const { hash, stamp } = readFolder(path, stats, sinceMs);
      if (hash === entryHashes[id]) stamps.set(stamp, id * STAMP_FIELDS);
      else addDrift(listing, id, drift);
    }
    return drift;
  } catch {
    // A folder is gone or out of reach, or holds too much that is new.
    return undefined;
  }
}

function statOf(path: string): Stats | undefined {
  try {
    return lstatSync(path);
  } catch {
    // The sweep of its folder tells why.
    return undefined;
  }
}

/** Takes the filter from each file in a range that has changed, and gives their sizes. */
export function sweepFiles({ listing, from, to }: Range): number[] {
  const { root, stamps, filterWords } = listing;
  const names = namesOf(listing, from, to);
  const changedSizes: number[] = [];
  for (let id = from; id < to; id++) {
    if (filterWords[id] === 0) continue;
    const stats = statOf(root + names[id - from]);
    if (stats && hasStamp(stamps, id, stats)) continue;
    filterWords[id] = 0;
    changedSizes.push(stats?.size ?? 0);
  }
  return changedSizes;
}
