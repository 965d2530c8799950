import { availableParallelism } from "node:os";
import { Kind } from "../../../../common/listing.js";
import { rulesHold } from "../../../../common/rule-files.js";
import { FolderWatch, watchBarrier } from "../../../runtime/folder-watch.js";
import { type Pool, WORKER_COUNT } from "../../../runtime/pool.js";
import { inParallel, type Place, realRootOf, type Snapshot } from "./building.js";
import { environmentKey } from "./outer-rules.js";

const SWEEPERS = Math.min(availableParallelism(), WORKER_COUNT - 1);
const MIN_ENTRIES_PER_TASK = 256;
const MAX_ENTRIES_PER_TASK = 4096;
const SWEEP_TASK = { priority: "scoring", deadlineMs: 5000 } as const;
const NEVER = Number.NEGATIVE_INFINITY;

/** Which writes a search must see. Times are those of `performance.now()`. */
export interface Horizon {
  /** Every write that ended before this. */
  since: number;
  /** Set if a watcher may stand in for a sweep from this earlier time on. It misses mmap and hard links. */
  watchedSince?: number;
}

/** Knows up to what time one snapshot is proved to agree with the disk. */
export class Freshness {
  /** Set for good once rg must list the folder again. */
  outdated = false;
  /** Grows whenever a filter is added or taken away. */
  version = 0;
  #sweptFrom = NEVER;
  #sweeping: Promise<void> | undefined;
  #filtersAddedAt = NEVER;
  #watchedFrom = Number.POSITIVE_INFINITY;
  #lastEventAt = NEVER;
  #watch: FolderWatch | undefined;
  #covering: Promise<void> | undefined;

  constructor(
    readonly snapshot: Snapshot,
    private readonly place: Place,
    private readonly pool: Pool,
    private readonly onChangedFile: (bytes: number) => void,
  ) {}

  get watched(): boolean {
    return this.#watch?.complete ?? false;
  }

  /** Whether the filters that are there now have all been swept. */
  get proved(): boolean {
    return !this.outdated && this.#sweptFrom > this.#filtersAddedAt;
  }

  /** A file may have changed between its filtering and now, unseen by the sweeps that passed it over. */
  noteNewFilters(): void {
    this.#filtersAddedAt = performance.now();
    this.version++;
  }

  /** Resolves when the snapshot has been checked up to the horizon, or is `outdated`. */
  async reach({ since, watchedSince }: Horizon): Promise<void> {
    this.#checkRules();
    if (watchedSince !== undefined && this.watched) await watchBarrier();
    const needed = (): number => {
      const byWatcher = Math.max(watchedSince ?? since, this.#watchedFrom, this.#lastEventAt);
      return Math.max(this.#filtersAddedAt, this.watched ? Math.min(since, byWatcher) : since);
    };
    while (!this.outdated && this.#sweptFrom < needed()) {
      this.#sweeping ??= this.#sweep().finally(() => {
        this.#sweeping = undefined;
      });
      await this.#sweeping;
    }
  }

  /** Starts the watcher, and sweeps, so that the next search has only to pass a barrier. */
  async prepare(changedAt: number): Promise<void> {
    if (this.snapshot.watchable && !this.watched && !this.outdated) {
      this.#covering ??= this.#cover().finally(() => {
        this.#covering = undefined;
      });
      await this.#covering;
    }
    await this.reach(this.watched ? { since: performance.now(), watchedSince: changedAt } : { since: NEVER });
  }

  stopWatching(): void {
    this.#watch?.close();
  }

  async #cover(): Promise<void> {
    const { names, listing } = this.snapshot;
    const pathsOf = (kind: number): string[] =>
      names.filter((_, id) => listing.kinds[id] === kind).map((name) => listing.root + name);
    const skippedFiles = new Set(pathsOf(Kind.skippedFile));
    this.#watchedFrom = Number.POSITIVE_INFINITY;
    this.#watch = new FolderWatch((path, inPlace) => {
      if (!inPlace || !skippedFiles.has(path)) this.#lastEventAt = performance.now();
    });
    await this.#watch.cover(pathsOf(Kind.folder));
    this.#watchedFrom = performance.now();
  }

  /** Few enough to check in every search, and some lie where no watcher looks. */
  #checkRules(): void {
    const { outer, rules, listing } = this.snapshot;
    this.outdated ||= !(
      outer.environment === environmentKey() &&
      rulesHold(outer.states) &&
      rulesHold(rules) &&
      realRootOf(this.place) === listing.root
    );
  }

  async #sweep(): Promise<void> {
    const { listing } = this.snapshot;
    const startedAt = performance.now();
    const count = listing.kinds.length;
    const tasks = SWEEPERS * Math.ceil(count / (SWEEPERS * MAX_ENTRIES_PER_TASK));
    const step = Math.max(MIN_ENTRIES_PER_TASK, Math.ceil(count / tasks));
    const starts = Array.from({ length: Math.ceil(count / step) }, (_, task) => task * step);
    const work = async (): Promise<void> => {
      for (let from = starts.pop(); from !== undefined && !this.outdated; from = starts.pop()) {
        const range = { listing, from, to: Math.min(count, from + step) };
        const { changedSizes, reshaped } = await this.pool.run("index", "sweep", range, SWEEP_TASK);
        this.outdated ||= reshaped;
        this.version += changedSizes.length;
        for (const bytes of changedSizes) this.onChangedFile(bytes);
      }
    };
    try {
      await inParallel(SWEEPERS, work, starts);
      this.#sweptFrom = startedAt;
    } catch {
      // A worker was lost, so nothing is proved.
      this.outdated = true;
    }
  }
}
