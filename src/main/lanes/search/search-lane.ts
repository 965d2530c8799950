import type { CallOptions } from "../../../common/call.js";
import { TalariaError } from "../../../common/errors.js";
import { fromBytes } from "../../../common/path-order.js";
import type { SearchArgs, SearchResult } from "../../../common/search.js";
import { Ripgrep } from "../../runtime/ripgrep.js";
import type { Lane, LaneContext } from "../context.js";
import type { Place } from "./index/building.js";
import { type IndexOptions, SearchIndex } from "./index/search-index.js";
import type { IndexStatus } from "./index/status.js";
import { locate, MAX_ROWS, type Query, toQuery } from "./query.js";
import { Rows, toMatch } from "./rows.js";
import { walk } from "./walk.js";

export interface SearchPage extends SearchResult {
  /** The rows in this page and before it. */
  rowsSoFar: number;
}

export class SearchLane implements Lane {
  readonly #ripgrep = new Ripgrep();
  readonly #index: SearchIndex;

  constructor(readonly context: LaneContext) {
    this.#index = new SearchIndex(context, this.#ripgrep);
  }

  async search(args: SearchArgs, options?: CallOptions & IndexOptions): Promise<SearchResult> {
    const { rowsSoFar: _, ...result } = await this.page(args, options);
    return result;
  }

  async page(args: SearchArgs, options: CallOptions & IndexOptions = {}): Promise<SearchPage> {
    const { config } = this.context;
    const { signal } = options;
    config.requireOn("search");
    signal?.throwIfAborted();
    const query = toQuery(args);
    const stop = new AbortController();
    const cancel = (): void => stop.abort(new TalariaError("cancelled", "The search was cancelled"));
    const timer = setTimeout(() => stop.abort(), config.settings.search.timeout_ms);
    signal?.addEventListener("abort", cancel);
    const search = { query, ripgrep: this.#ripgrep, signal: stop.signal };
    const walked = new Rows(query.mode, query.rowsNeeded);
    try {
      return await this.#toPage(query, await this.#index.search(search, options, () => walk(search, walked)));
    } catch (error) {
      if (!stop.signal.aborted || signal?.aborted) throw error;
      return { ...(await this.#toPage(query, walked)), truncated: true, timedOut: true };
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", cancel);
    }
  }

  /** Tells the index that the folder `path`, as found from `cwd`, is likely to be searched. */
  expectSearch(place: Place): void {
    this.#index.expectSearch(place);
  }

  /** Tells the index that files may have been written. It sweeps after `delayMs`, ahead of the next search. */
  expectChanges(delayMs = 0): void {
    this.#index.expectChanges(delayMs);
  }

  status(): IndexStatus {
    return this.#index.status();
  }

  settled(): Promise<void> {
    return this.#index.settled();
  }

  async close(): Promise<void> {
    this.#index.close();
    this.#ripgrep.close();
  }

  async #toPage({ mode, order, cwd, offset, limit }: Query, found: Rows): Promise<SearchPage> {
    let all = found.files().flatMap(({ pathBytes, rows }) => {
      const path = fromBytes(pathBytes);
      return rows.map((row) => ({ path, row }));
    });
    if (order === "modified" && all.length > 1) {
      if (found.full) throw new TalariaError("too_large", `Over ${MAX_ROWS} files are too many to order by time`);
      const paths = all.map(({ path }) => locate(cwd, path));
      const times = await this.context.pool.run("index", "modifiedTimes", paths);
      all = all.map((file, position) => ({ ...file, time: times[position] ?? 0 })).sort((a, b) => b.time - a.time);
    }
    const end = Math.min(offset + limit, MAX_ROWS);
    const rows = all.slice(offset, end);
    const page = { matches: [], truncated: all.length > end, rowsSoFar: Math.min(all.length, end) };
    if (mode === "content") return { ...page, matches: rows.map(({ path, row }) => toMatch(path, row)) };
    if (mode === "count") return { ...page, counts: rows.map(({ path, row }) => ({ path, count: Number(row) })) };
    return { ...page, files: rows.map(({ path }) => path) };
  }
}
