import { TalariaError } from "../../../../common/errors.js";
import { sharedArray } from "../../../../common/shared-array.js";
import type { Ripgrep } from "../../../runtime/ripgrep.js";
import type { LaneContext } from "../../context.js";
import type { Rows } from "../rows.js";
import type { Search } from "../walk.js";
import type { Place } from "./building.js";
import { narrowedSearch } from "./narrowed-search.js";
import { type IndexStatus, StatusFile } from "./status.js";
import { Tree, type TreeOwner } from "./tree.js";

const MAX_TREES = 64;
const MAX_FOLDERS_SEEN_ONCE = 1024;
const MAX_PREPARED_TREES = 4;
const PREPARE_FOR_MS = 600_000;
const BYTES_PER_MB = 1024 * 1024;

export interface IndexOptions {
  /** A sweep that started at or after this time of `performance.now()` will do. The default is now. */
  since?: number;
  /** Set by a caller that reports, through `expectChanges`, whatever may write unseen by a watcher. */
  reportsChanges?: boolean;
}

function keyOf({ cwd, path }: Place): string {
  return `${cwd}\0${path}`;
}

/** The indexed folders of one engine. */
export class SearchIndex implements TreeOwner {
  /** Least recently used first. */
  readonly #trees = new Map<string, Tree>();
  readonly #seenOnce = new Set<string>();
  readonly #runningSearches = sharedArray(Int32Array, 1);
  readonly #statusFile: StatusFile;
  #changedAt = performance.now();
  #prepareTimer: NodeJS.Timeout | undefined;
  #idleTimer: NodeJS.Timeout | undefined;
  #preparing: Promise<unknown> | undefined;
  #closed = false;

  constructor(
    private readonly context: LaneContext,
    private readonly ripgrep: Ripgrep,
  ) {
    this.#statusFile = new StatusFile(context.config.home);
  }

  /** Answers from the index where it can, and otherwise through `walk`. A folder's second search starts its index. */
  async search(search: Search, options: IndexOptions, walk: () => Promise<Rows>): Promise<Rows> {
    const tree = search.query.isFolder ? this.#treeFor(search.query, options) : undefined;
    const { since = performance.now(), reportsChanges } = options;
    const horizon = { since, watchedSince: reportsChanges ? this.#changedAt : undefined };
    Atomics.add(this.#runningSearches, 0, 1);
    try {
      const rows = tree?.usable && (await narrowedSearch(search, tree.usable, horizon, this.context.pool));
      if (!tree || !rows) return await walk();
      tree.searches++;
      return rows;
    } finally {
      Atomics.sub(this.#runningSearches, 0, 1);
      void tree?.maintain();
    }
  }

  /** Starts a folder's index ahead of its first search, for a caller that reports changes. */
  expectSearch(place: Place): void {
    const tree = this.#treeFor(place, { reportsChanges: true }, true);
    if (tree?.usable) this.#prepare();
    else void tree?.maintain();
  }

  /** No earlier sweep counts from now on. The next starts after `delayMs`, unless this is called again. */
  expectChanges(delayMs: number): void {
    this.#changedAt = performance.now();
    clearTimeout(this.#prepareTimer);
    if (this.#trees.size > 0) this.#prepareTimer = setTimeout(() => this.#prepare(), delayMs).unref();
  }

  async settled(): Promise<void> {
    if (this.#prepareTimer) this.#prepare();
    await this.#preparing;
    for (const tree of [...this.#trees.values()]) {
      await tree.usable?.swept();
      await tree.maintain(true);
      // The work that was under way may have begun before the last change.
      await tree.maintain(true);
    }
  }

  status(): IndexStatus {
    const folders = [...this.#trees.values()].reverse().map((tree) => tree.status());
    return { pid: process.pid, bytes: this.#bytes(), folders };
  }

  close(): void {
    this.#closed = true;
    clearTimeout(this.#prepareTimer);
    clearTimeout(this.#idleTimer);
    this.#dropAll();
  }

  maxFiles(): number {
    return this.context.config.settings.index.max_files;
  }

  makeRoom(tree: Tree): void {
    const capMb = this.context.config.settings.index.max_memory_mb;
    if (tree.bytes > capMb * BYTES_PER_MB) throw new TalariaError("too_large", `Its index needs over ${capMb} MB`);
    for (const [key, other] of this.#trees) {
      if (this.#bytes() <= capMb * BYTES_PER_MB) return;
      if (other !== tree && other.bytes > 0) this.#drop(key);
    }
  }

  changedAt(tree: Tree): number | undefined {
    return this.#preparedTrees().includes(tree) ? this.#changedAt : undefined;
  }

  onChange(): void {
    this.#statusFile.write(this.status());
  }

  #treeFor(place: Place, { reportsChanges }: IndexOptions, atOnce = false): Tree | undefined {
    // Windows may not update a file's times until its writer closes it.
    if (this.#closed || process.platform === "win32") return undefined;
    if (!this.context.config.isOn("index")) return this.#dropAll();
    const key = keyOf(place);
    const tree = this.#trees.get(key) ?? this.#admit(key, place, atOnce);
    if (!tree) return undefined;
    this.#trees.delete(key);
    this.#trees.set(key, tree);
    if (reportsChanges) {
      tree.lastWatchedUseAt = performance.now();
      this.#idleTimer = this.#idleTimer?.refresh() ?? setTimeout(() => this.#prepare(), PREPARE_FOR_MS + 1).unref();
    }
    return tree;
  }

  #admit(key: string, { cwd, path }: Place, atOnce: boolean): Tree | undefined {
    if (!this.#seenOnce.delete(key) && !atOnce) {
      if (this.#seenOnce.size >= MAX_FOLDERS_SEEN_ONCE) this.#seenOnce.clear();
      this.#seenOnce.add(key);
      return undefined;
    }
    const [oldest] = this.#trees.keys();
    if (oldest !== undefined && this.#trees.size >= MAX_TREES) this.#drop(oldest);
    const builder = { pool: this.context.pool, ripgrep: this.ripgrep, runningSearches: this.#runningSearches };
    return new Tree({ cwd, path }, builder, this);
  }

  #preparedTrees(): Tree[] {
    const lately = performance.now() - PREPARE_FOR_MS;
    return [...this.#trees.values()].filter((tree) => tree.lastWatchedUseAt > lately).slice(-MAX_PREPARED_TREES);
  }

  #prepare(): void {
    clearTimeout(this.#prepareTimer);
    this.#prepareTimer = undefined;
    const prepared = this.#preparedTrees();
    for (const tree of this.#trees.values()) if (!prepared.includes(tree)) tree.watch.close();
    this.#preparing = Promise.allSettled(prepared.reverse().map((tree) => tree.prepare().then(() => tree.maintain())));
  }

  #bytes(): number {
    return [...this.#trees.values()].reduce((sum, tree) => sum + tree.bytes, 0);
  }

  #drop(key: string): void {
    this.#trees.get(key)?.close();
    this.#trees.delete(key);
  }

  #dropAll(): undefined {
    if (this.#trees.size === 0) return;
    for (const key of this.#trees.keys()) this.#drop(key);
    this.onChange();
  }
}
