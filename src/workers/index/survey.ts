import { type Dirent, statSync } from "node:fs";
import { TalariaError } from "../../common/errors.js";
import { Kind, type Listing, namesOf, STAMP_FIELDS } from "../../common/listing.js";
import { byKey, fromBytes, toBytes } from "../../common/path-order.js";
import { RULE_NAMES, type RuleStates, recordRules, rulePathsIn } from "../../common/rule-files.js";
import { sharedArray } from "../../common/shared-array.js";
import { checkFileSystem } from "./file-systems.js";
import { type FolderContent, hasClearName, readFolder } from "./folders.js";
import { giveWay } from "./give-way.js";

const SKIP_NOTICE = /^rg: DEBUG\|ignore::walk\|[^ ]* ignoring (.*?): Ignore\(IgnoreMatch\(/gm;

export interface SurveyRequest {
  root: string;
  /** What rg puts before each path from the root. */
  prefix: string;
  /** The output and the log of `rg --files --null --debug`, as bytes, and the time before it started. */
  output: string;
  log: string;
  sinceMs: number;
  /** Its filters are carried over. */
  previous: Listing | undefined;
  runningSearches: Int32Array;
}

export interface Survey {
  listing: Listing;
  rules: RuleStates;
  watchable: boolean;
}

interface Entry {
  name: string;
  kind: number;
  parent: number;
  folder?: Omit<FolderContent, "entries">;
}

function inPathOrder(entries: Dirent[]): Dirent[] {
  return entries
    .map((entry) => ({ entry, key: toBytes(entry.name) }))
    .sort(byKey)
    .map(({ entry }) => entry);
}

function pack(root: string, entries: Entry[]): Listing {
  const count = entries.length;
  const text = Buffer.from(`${entries.map(({ name }) => name).join("\0")}\0`);
  const listing: Listing = {
    root,
    names: sharedArray(Uint8Array, text.length),
    nameStarts: sharedArray(Uint32Array, count + 1),
    kinds: sharedArray(Uint8Array, count),
    parents: sharedArray(Int32Array, count),
    stamps: sharedArray(Float64Array, count * STAMP_FIELDS),
    entryHashes: sharedArray(Float64Array, count),
    slabIds: sharedArray(Int32Array, count),
    filterStarts: sharedArray(Int32Array, count),
    filterWords: sharedArray(Int32Array, count),
    isText: sharedArray(Uint8Array, count),
  };
  listing.names.set(text);
  entries.forEach(({ kind, parent, folder }, id) => {
    listing.nameStarts[id + 1] = text.indexOf(0, listing.nameStarts[id]) + 1;
    listing.kinds[id] = kind;
    listing.parents[id] = parent;
    if (!folder) return;
    listing.stamps.set(folder.stamp, id * STAMP_FIELDS);
    listing.entryHashes[id] = folder.hash;
  });
  return listing;
}

function carryFilters(previous: Listing, entries: Entry[], listing: Listing): void {
  const oldIds = new Map(namesOf(previous).map((name, id) => [name, id]));
  entries.forEach(({ name, kind }, id) => {
    const old = oldIds.get(name);
    if (old === undefined || kind !== Kind.file) return;
    listing.stamps.set(previous.stamps.subarray(old * STAMP_FIELDS, (old + 1) * STAMP_FIELDS), id * STAMP_FIELDS);
    for (const column of ["slabIds", "filterStarts", "filterWords", "isText"] as const) {
      listing[column][id] = previous[column][old] as number;
    }
  });
}

/**
 * Walks the folders that rg walked. rg's list omits folders with nothing to search, where a file may yet appear, so
 * its log tells those from the ones that it skipped. The two walks must agree on every entry.
 */
export function survey({ root, prefix, output, log, sinceMs, previous, runningSearches }: SurveyRequest): Survey {
  const fromRoot = (path = ""): string => path.slice(prefix.length);
  const listed = new Set(fromBytes(output).split("\0").slice(0, -1).map(fromRoot));
  const skipped = new Set(Array.from(fromBytes(log).matchAll(SKIP_NOTICE), (notice) => fromRoot(notice[1])));
  const entries: Entry[] = [];
  const rulePaths: string[] = [];
  const devices = new Map<number, boolean>();
  const changed = (): Error => new TalariaError("busy", "The folder changed while it was being listed");

  function visit(name: string, parent: number): void {
    giveWay(runningSearches);
    const path = root + name;
    const stats = statSync(path);
    if (!devices.has(stats.dev)) devices.set(stats.dev, checkFileSystem(path));
    const { entries: children, ...folder } = readFolder(path, stats, sinceMs);
    const id = entries.push({ name, kind: Kind.folder, parent, folder }) - 1;
    const ruleNames = children.map((child) => child.name).filter((child) => RULE_NAMES.includes(child));
    rulePaths.push(...rulePathsIn(path, ruleNames));
    for (const child of inPathOrder(children)) {
      const childName = name ? `${name}/${child.name}` : child.name;
      if (!hasClearName(child)) {
        throw new TalariaError("declined", `The name ${JSON.stringify(childName)} holds a line break or is not UTF-8`);
      }
      const isSkipped = skipped.delete(childName);
      if (child.isDirectory()) {
        if (isSkipped) entries.push({ name: childName, kind: Kind.skippedFolder, parent: id });
        else visit(childName, id);
      } else if (child.isFile()) {
        if (!isSkipped && !listed.delete(childName)) throw changed();
        entries.push({ name: childName, kind: isSkipped ? Kind.skippedFile : Kind.file, parent: id });
      }
    }
  }

  visit("", -1);
  if (listed.size > 0 || skipped.size > 0) throw changed();
  const listing = pack(root, entries);
  if (previous) carryFilters(previous, entries, listing);
  return { listing, rules: recordRules(rulePaths, sinceMs), watchable: [...devices.values()].every(Boolean) };
}
