import { TalariaError } from "../../../common/errors.js";
import type { Ripgrep } from "../../runtime/ripgrep.js";
import { type Query, ripgrepFlags } from "./query.js";
import { Rows } from "./rows.js";

const DENSE_PAGES = 4;
const MIN_SORTED_TRY_MS = 20;
const PATTERN_FAULT =
  /^rg: (regex parse error|error parsing glob|compiled regex exceeds|the literal|pattern contains)/m;

export interface Search {
  query: Query;
  ripgrep: Ripgrep;
  signal: AbortSignal;
}

/** Runs rg on `paths`. If `ordered`, its output must come in path order, and it is stopped once `rows` is full. */
export function collect(
  { query, ripgrep, signal }: Search,
  rows: Rows,
  run: { flags: string[]; paths: string[]; ordered: boolean; onRows?: () => void },
): Promise<string | undefined> {
  return ripgrep.run({
    args: [...ripgrepFlags(query), ...run.flags, ...(run.ordered ? ["--line-buffered"] : []), "--", ...run.paths],
    cwd: query.cwd,
    signal,
    onOutput(bytes) {
      rows.read(bytes);
      run.onRows?.();
      return run.ordered && rows.full;
    },
  });
}

/**
 * Lets rg walk the folder. Its parallel walk has no order, so it must finish before the first page is known, and its
 * sorted walk can stop early but has one thread. So the parallel walk runs, and if it shows that matches are dense,
 * a sorted walk races it for a third of the time. `rows` holds what was found even when this rejects.
 */
async function raceWalks(search: Search, rows: Rows): Promise<Rows | string | undefined> {
  const { mode, rowsNeeded, path } = search.query;
  const startedAt = performance.now();
  const parallel = new AbortController();
  let sorted: AbortController | undefined;
  let nextTryAt = 0;
  const stopBoth = (): void => {
    parallel.abort(search.signal.reason);
    sorted?.abort();
  };
  search.signal.throwIfAborted();
  search.signal.addEventListener("abort", stopBoth);
  try {
    return await new Promise((resolve, reject) => {
      const onRows = (): void => {
        if (rows.seen < DENSE_PAGES * rowsNeeded || performance.now() < nextTryAt) return;
        const tried = new AbortController();
        const first = new Rows(mode, rowsNeeded);
        collect({ ...search, signal: tried.signal }, first, { flags: ["--sort=path"], paths: [path], ordered: true })
          .then(() => first.full && resolve(first))
          // The parallel walk still gives the answer.
          .catch(() => undefined);
        const tryMs = Math.max(MIN_SORTED_TRY_MS, (performance.now() - startedAt) / 2);
        setTimeout(() => tried.abort(), tryMs).unref();
        sorted = tried;
        nextTryAt = performance.now() + 3 * tryMs;
      };
      const run = { flags: [], paths: [path], ordered: false, onRows };
      collect({ ...search, signal: parallel.signal }, rows, run).then(resolve, reject);
    });
  } finally {
    search.signal.removeEventListener("abort", stopBoth);
    if (sorted) stopBoth();
  }
}

/** Searches with plain rg. As on a command line, an unreadable file is an error only if nothing else was found. */
export async function walk(search: Search, rows: Rows): Promise<Rows> {
  const { isFolder, path } = search.query;
  const outcome = await (isFolder
    ? raceWalks(search, rows)
    : collect(search, rows, { flags: [], paths: [path], ordered: true }));
  if (outcome instanceof Rows) return outcome;
  if (!isFolder && rows.seen === 0 && rows.endsInBinary) {
    throw new TalariaError("binary_file", `${path} holds a match, but is binary, so it has no lines to show`);
  }
  if (outcome === undefined || rows.seen > 0) return rows;
  if (PATTERN_FAULT.test(outcome)) throw new TalariaError("invalid_pattern", outcome);
  throw new TalariaError(outcome.includes("Permission denied") ? "permission_denied" : "io_error", outcome);
}
