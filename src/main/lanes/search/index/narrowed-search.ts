import { Kind } from "../../../../common/listing.js";
import { fromBytes, toBytes } from "../../../../common/path-order.js";
import type { Pool } from "../../../runtime/pool.js";
import { locate, type Query } from "../query.js";
import { Rows } from "../rows.js";
import { collect, type Search } from "../walk.js";
import type { Snapshot } from "./building.js";
import { findCandidates } from "./candidates.js";
import type { Freshness, Horizon } from "./freshness.js";
import { requiredLiterals } from "./literals.js";

// The first batch is searched on one thread, in order, so it can stop as soon as the page is full.
const FIRST_BATCH_FILES = 96;
const BATCH_GROWTH = 4;
const MAX_BATCH_CHARS = 100_000;

/** Gives undefined where only a plain walk is sure to be right. */
async function searchCandidates(search: Search, snapshot: Snapshot, ids: number[], pool: Pool) {
  const { mode, rowsNeeded, cwd, path } = search.query;
  const { prefix, names, listing } = snapshot;
  const rows = new Rows(mode, rowsNeeded);
  if (mode === "names") {
    for (const id of ids) rows.add(toBytes(prefix + names[id]), "");
    return rows.seen === 0 && snapshot.complained ? undefined : rows;
  }

  const provedText = new Set<string>();
  let complained = snapshot.complained;
  let next = 0;
  for (let size = FIRST_BATCH_FILES; next === 0 || (next < ids.length && !rows.full); size *= BATCH_GROWTH) {
    const paths: string[] = [];
    let ordered = next === 0;
    for (let chars = 0; next < ids.length && paths.length < size && chars < MAX_BATCH_CHARS; next++) {
      const id = ids[next] as number;
      const file = prefix + names[id];
      paths.push(file);
      chars += file.length;
      if (listing.filterWords[id] && listing.isText[id]) provedText.add(file);
      if (listing.kinds[id] === Kind.skippedFolder) ordered = false;
    }
    // With nothing to search, rg still has to judge the pattern.
    const targets = paths.length > 0 ? { flags: [], paths } : { flags: ["--max-depth=0"], paths: [path] };
    const flags = [...targets.flags, "--no-mmap", ...(ordered ? ["--threads=1"] : [])];
    if (await collect(search, rows, { flags, paths: targets.paths, ordered })) complained = true;
    if (paths.length === 0) break;
  }
  if (rows.seen === 0) return complained ? undefined : rows;

  // rg gives up on a binary file that it meets on a walk, but searches one that is named to it.
  const doubtful = rows.files().map(({ pathBytes }) => fromBytes(pathBytes));
  const paths = doubtful.filter((file) => !provedText.has(file)).map((file) => locate(cwd, file));
  return paths.length === 0 || (await pool.run("index", "areAllText", paths).catch(() => false)) ? rows : undefined;
}

/** Whether rg's own way of applying the query's globs can be told from a listing. */
function globsAreSeparable({ glob, unrestricted, skipFolders, mode, path }: Query, { outer }: Snapshot): boolean {
  if (outer.hasGlobs && (glob || unrestricted)) return false;
  if (mode === "names" && unrestricted) return false;
  return !path.split("/").some((name) => skipFolders.includes(name));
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
  const ignoreCase = query.ignoreCase || snapshot.outer.mayIgnoreCase;
  const required = query.mode === "names" ? undefined : requiredLiterals(query.pattern, { ...query, ignoreCase });
  if ((query.mode !== "names" && !required) || !globsAreSeparable(query, snapshot)) return undefined;

  const attempt = async (): Promise<Rows | undefined> => {
    const ids = findCandidates(snapshot, query, required);
    return ids && searchCandidates(search, snapshot, ids, pool);
  };
  // A sweep seldom finds a change, so rg does not wait for it.
  const { version } = fresh;
  const checked = fresh.reach(horizon).catch(() => {
    fresh.outdated = true;
  });
  const rows = fresh.outdated ? undefined : await attempt();
  if (!rows) return undefined;
  await Promise.race([checked, abortOf(search.signal)]);
  if (!fresh.proved) return undefined;
  return fresh.version === version ? rows : attempt();
}
