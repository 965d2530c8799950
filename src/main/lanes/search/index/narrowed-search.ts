import { Kind } from "../../../../common/listing.js";
import { fromBytes, toBytes } from "../../../../common/path-order.js";
import type { Drift } from "../../../../workers/index/sweep.js";
import type { Pool } from "../../../runtime/pool.js";
import { locate, type Query } from "../query.js";
import { Rows } from "../rows.js";
import { collect, type Search } from "../walk.js";
import type { Snapshot } from "./building.js";
import { findCandidates, nameTest } from "./candidates.js";
import { type Extent, type Freshness, type Horizon, WHOLE } from "./freshness.js";
import { requiredLiterals } from "./literals.js";

// The first batch is searched on one thread, in order, so it can stop as soon as the page is full.
const FIRST_BATCH_FILES = 96;
const BATCH_GROWTH = 4;
const MAX_ATTEMPTS = 3;
const MAX_BATCH_CHARS = 100_000;
const TEXT_CHECK = { deadlineMs: 5000 };
const SURELY_VALID = /^[\w .=:,'"@/-]+$/;

function* inBatches(ids: number[], pathOf: (id: number) => string): Generator<number[]> {
  for (let start = 0, size = FIRST_BATCH_FILES; start < ids.length; size *= BATCH_GROWTH) {
    let chars = 0;
    const next = ids.slice(start, start + size);
    const overflow = next.findIndex((id) => {
      chars += pathOf(id).length;
      return chars > MAX_BATCH_CHARS;
    });
    const batch = overflow > 0 ? next.slice(0, overflow) : next;
    start += batch.length;
    yield batch;
  }
}

/** Adds what rg finds in the named files to `rows`, and tells whether it complained. */
async function searchNamed(search: Search, rows: Rows, paths: string[], ordered: boolean): Promise<boolean> {
  const flags = ["--no-mmap", ...(ordered ? ["--threads=1"] : [])];
  return (await collect(search, rows, { flags, paths, ordered })) !== undefined;
}

/** Gives undefined where only a plain walk is sure to be right. */
async function searchCandidates(search: Search, snapshot: Snapshot, ids: number[], pool: Pool) {
  const { mode, rowsNeeded, cwd, path, pattern } = search.query;
  const { prefix, names, listing } = snapshot;
  const pathOf = (id: number): string => prefix + names[id];
  const rows = new Rows(mode, rowsNeeded);
  let { complained } = snapshot;
  if (mode === "names") {
    for (const id of ids) rows.add(toBytes(pathOf(id)), "");
    return rows.seen === 0 && complained ? undefined : rows;
  }
  // With nothing to search, rg still has to judge the pattern.
  if (ids.length === 0 && !SURELY_VALID.test(pattern)) {
    if (await collect(search, rows, { flags: ["--max-depth=0"], paths: [path], ordered: true })) return undefined;
  }

  const provedText = new Set<string>();
  for (const batch of inBatches(ids, pathOf)) {
    for (const id of batch) if (listing.filterWords[id] && listing.isText[id]) provedText.add(pathOf(id));
    const ordered = batch[0] === ids[0] && batch.every((id) => listing.kinds[id] !== Kind.skippedFolder);
    if (await searchNamed(search, rows, batch.map(pathOf), ordered)) complained = true;
    if (rows.full) break;
    // Common text that seldom matches: naming most of the tree is slower than a walk.
    if (rows.seen === 0 && ids.length > Math.max(FIRST_BATCH_FILES, names.length / 4)) return undefined;
  }
  if (rows.seen === 0) return complained ? undefined : rows;

  // rg gives up on a binary file that it meets on a walk, but searches one that is named to it.
  const matched = rows.files().map(({ pathBytes }) => fromBytes(pathBytes));
  const paths = matched.filter((file) => !provedText.has(file)).map((file) => locate(cwd, file));
  if (paths.length === 0) return rows;
  return (await pool.run("index", "areAllText", paths, TEXT_CHECK).catch(() => false)) ? rows : undefined;
}

/** So long as no new file matches, it makes no difference which of them rg would search. */
async function newFilesMatter(search: Search, { prefix }: Snapshot, { newFiles }: Drift): Promise<boolean> {
  const { mode, glob } = search.query;
  const paths = newFiles.filter(nameTest(glob) ?? Boolean).map((name) => prefix + name);
  if (paths.length === 0 || mode === "names") return paths.length > 0;
  const rows = new Rows("files", 1);
  return (await searchNamed({ ...search, query: { ...search.query, mode: "files" } }, rows, paths, true)) || rows.full;
}

/** Whether a listing can tell what the query's globs select. */
function globsAreSeparable({ glob, unrestricted, skipFolders, mode, path }: Query, { outer }: Snapshot): boolean {
  if (outer.hasGlobs && (glob || unrestricted)) return false;
  if ((mode === "names" && unrestricted) || (glob && !nameTest(glob))) return false;
  return !path.split("/").some((name) => skipFolders.includes(name));
}

/** Which entries can change the result. None after a full page can. */
function extentOf(rows: Rows, { prefix, names }: Snapshot, ids: number[]): Extent {
  const last = rows.full ? fromBytes(rows.files().at(-1)?.pathBytes ?? "").slice(prefix.length) : undefined;
  const entries = (ids.find((id) => names[id] === last) ?? names.length) + 1;
  return { files: entries, folders: entries };
}

function abortOf(signal: AbortSignal): Promise<never> {
  return new Promise((_, reject) => {
    if (signal.aborted) reject(signal.reason);
    else signal.addEventListener("abort", () => reject(signal.reason));
  });
}

/** Has rg search only the files that the index cannot rule out. Gives undefined if a plain walk must be used. */
export async function narrowedSearch(
  search: Search,
  fresh: Freshness,
  horizon: Horizon,
  pool: Pool,
): Promise<Rows | undefined> {
  const { query } = search;
  const { snapshot } = fresh;
  const byName = query.mode === "names";
  const ignoreCase = query.ignoreCase || snapshot.outer.mayIgnoreCase;
  const required = byName ? undefined : requiredLiterals(query.pattern, { ...query, ignoreCase });
  if (!(byName || required) || !globsAreSeparable(query, snapshot)) return undefined;

  const reach = (extent: Extent): Promise<void> =>
    fresh.reach(horizon, extent).catch(() => {
      fresh.outdated = true;
    });

  // A sweep seldom finds a change, so rg does not wait for it, and runs again if it did.
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const { version, drift } = fresh;
    const ids = findCandidates(snapshot, query, required, new Set(drift.goneIds));
    if (!ids) return undefined;
    // With many candidates the page may fill early, and then less has to be swept.
    const early = byName ? reach({ ...WHOLE, files: 0 }) : ids.length <= FIRST_BATCH_FILES ? reach(WHOLE) : undefined;
    if (fresh.outdated) return undefined;
    const [rows, inDoubt] = await Promise.all([
      searchCandidates(search, snapshot, ids, pool),
      newFilesMatter(search, snapshot, drift),
    ]);
    if (!rows || inDoubt) return undefined;
    await Promise.race([early ?? reach(extentOf(rows, snapshot, ids)), abortOf(search.signal)]);
    if (fresh.outdated) return undefined;
    if (fresh.version === version) return rows;
  }
  return undefined;
}
