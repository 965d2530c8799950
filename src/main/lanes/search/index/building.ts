import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { TalariaError } from "../../../../common/errors.js";
import { Kind, type Listing, namesOf, STAMP_FIELDS } from "../../../../common/listing.js";
import type { RuleStates } from "../../../../common/rule-files.js";
import type { Filters } from "../../../../workers/index/filters.js";
import type { Pool } from "../../../runtime/pool.js";
import type { Ripgrep } from "../../../runtime/ripgrep.js";
import { locate } from "../query.js";
import type { Table } from "./candidates.js";
import { type OuterRules, recordOuterRules } from "./outer-rules.js";

const LIST_DEADLINE_MS = 60_000;
const MAX_LOG_BYTES = 64 * 1024 * 1024;
const FILES_PER_TASK = 256;
const BUILDERS = 2;
const BACKGROUND = { priority: "background" } as const;

/** A folder as a search names it. rg applies some ignore rules to the path as given, so each spelling is listed. */
export interface Place {
  cwd: string;
  path: string;
}

export interface Builder {
  pool: Pool;
  ripgrep: Ripgrep;
  /** The number of searches now running, which background work gives way to. */
  runningSearches: Int32Array;
  signal: AbortSignal;
}

export interface Snapshot extends Table {
  place: Place;
  /** What rg puts before a name. */
  prefix: string;
  outer: OuterRules;
  rules: RuleStates;
  watchable: boolean;
  /** Whether rg met a folder that it could not read. */
  complained: boolean;
}

function withSlash(path: string): string {
  return path.endsWith("/") ? path : `${path}/`;
}

export function realRootOf({ cwd, path }: Place): string {
  return withSlash(realpathSync.native(locate(cwd, path)));
}

async function listFiles({ ripgrep, signal }: Builder, { cwd, path }: Place, maxFiles: number) {
  let [output, log, count] = ["", "", 0];
  const tooMany = (): boolean => count > maxFiles || log.length > MAX_LOG_BYTES;
  const stop = new AbortController();
  const abort = (): void => stop.abort();
  const timer = setTimeout(abort, LIST_DEADLINE_MS);
  signal.addEventListener("abort", abort);
  try {
    const complaint = await ripgrep.run({
      args: ["--files", "--null", "--color=never", "--debug", "--", path],
      cwd,
      signal: stop.signal,
      background: true,
      onOutput(bytes) {
        output += bytes;
        for (let at = bytes.indexOf("\0"); at >= 0; at = bytes.indexOf("\0", at + 1)) count++;
        return tooMany();
      },
      onErrors(bytes) {
        if (!tooMany()) log += bytes;
      },
    });
    if (tooMany()) throw new TalariaError("too_large", `It holds over ${maxFiles} files`);
    return { output, log, complained: complaint !== undefined };
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", abort);
  }
}

/** Has rg list a folder. Files that `previous` knew keep their filters, which the next sweep checks. */
export async function takeSnapshot(
  builder: Builder,
  place: Place,
  previous: Snapshot | undefined,
  maxFiles: number,
): Promise<Snapshot> {
  const { pool, runningSearches } = builder;
  const sinceMs = Date.now();
  const root = realRootOf(place);
  const home = homedir();
  if (withSlash(home).startsWith(root)) throw new TalariaError("declined", "It is or holds the home folder");
  const outer = recordOuterRules(root, place.cwd, home, sinceMs);
  const { output, log, complained } = await listFiles(builder, place, maxFiles);
  const prefix = withSlash(place.path);
  const request = { root, prefix, output, log, sinceMs, previous: previous?.listing, runningSearches };
  const { listing, rules, watchable } = await pool.run("index", "survey", request, BACKGROUND);
  const slabs = previous?.slabs ?? new Map();
  return { place, listing, names: namesOf(listing), slabs, prefix, outer, rules, watchable, complained };
}

export function unfilteredFiles({ kinds, filterWords }: Listing): number[] {
  const ids: number[] = [];
  for (let id = 0; id < kinds.length; id++) if (kinds[id] === Kind.file && filterWords[id] === 0) ids.push(id);
  return ids;
}

/** Frees each slab that is mostly filters of changed files, and tells whether there was one. */
export function dropSparseSlabs({ listing: { slabIds, filterWords }, slabs }: Table): boolean {
  const slabCount = slabs.size;
  const liveWords = new Map<number, number>();
  slabIds.forEach((slabId, id) => {
    liveWords.set(slabId, (liveWords.get(slabId) ?? 0) + (filterWords[id] as number));
  });
  for (const [slabId, slab] of slabs) if ((liveWords.get(slabId) ?? 0) * 2 <= slab.length) slabs.delete(slabId);
  slabIds.forEach((slabId, id) => {
    if (!slabs.has(slabId)) filterWords[id] = 0;
  });
  return slabs.size < slabCount;
}

export type FilterBatch = Filters & { ids: number[] };

/** Filters the given files on the pool. `onSlab` may throw to stop the work. */
export async function buildFilters(
  { pool, runningSearches, signal }: Builder,
  { listing, names }: Table,
  files: number[],
  onSlab: (bytes: number) => void,
): Promise<FilterBatch[]> {
  const sinceMs = Date.now();
  const mappedInodes = await pool.run("index", "findMappedInodes", runningSearches, BACKGROUND);
  const waiting = Array.from({ length: Math.ceil(files.length / FILES_PER_TASK) }, (_, task) =>
    files.slice(task * FILES_PER_TASK, (task + 1) * FILES_PER_TASK),
  );
  const batches: FilterBatch[] = [];
  await drain(waiting, BUILDERS, async (ids) => {
    signal.throwIfAborted();
    const request = { paths: ids.map((id) => listing.root + names[id]), sinceMs, mappedInodes, runningSearches };
    const filters = await pool.run("index", "buildFilters", request, BACKGROUND);
    if (filters.files.length < ids.length) waiting.push(ids.slice(filters.files.length));
    batches.push({ ...filters, ids });
    onSlab(filters.slab.byteLength);
  });
  return batches;
}

/** Empties `queue`, `width` items at a time. After a failure it starts no more, and throws once the rest have ended. */
export async function drain<Item>(queue: Item[], width: number, work: (item: Item) => Promise<void>): Promise<void> {
  const runs = Array.from({ length: width }, async () => {
    try {
      for (let item = queue.shift(); item !== undefined; item = queue.shift()) await work(item);
    } finally {
      queue.length = 0;
    }
  });
  await Promise.allSettled(runs);
  await Promise.all(runs);
}

let lastSlabId = 0;

export function installFilters({ listing, slabs }: Table, batches: FilterBatch[]): void {
  for (const { ids, files, slab } of batches) {
    slabs.set(++lastSlabId, slab);
    files.forEach((file, position) => {
      if (!file) return;
      const id = ids[position] as number;
      listing.stamps.set(file.stamp, id * STAMP_FIELDS);
      listing.slabIds[id] = lastSlabId;
      listing.filterStarts[id] = file.start;
      listing.isText[id] = Number(file.isText);
      listing.filterWords[id] = file.words;
    });
  }
}
