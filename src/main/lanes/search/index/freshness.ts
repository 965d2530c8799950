import { availableParallelism } from "node:os";
import { isDeepStrictEqual } from "node:util";
import { Kind } from "../../../../common/listing.js";
import { rulesHold } from "../../../../common/rule-files.js";
import type { Drift, Range } from "../../../../workers/index/sweep.js";
import { type FolderWatch, watchBarrier } from "../../../runtime/folder-watch.js";
import { type Pool, WORKER_COUNT } from "../../../runtime/pool.js";
import { drain, realRootOf, type Snapshot } from "./building.js";
import { environmentKey } from "./outer-rules.js";

const SWEEPERS = Math.min(availableParallelism(), WORKER_COUNT - 1);
const MIN_STATS_PER_TASK = 256;
const MAX_STATS_PER_TASK = 4096;
const ENTRIES_PER_FOLDER = 8;
const SWEEP_TASK = { priority: "scoring", deadlineMs: 5000 } as const;
const NEVER = Number.NEGATIVE_INFINITY;

/** Which writes a search must see. Times are those of `performance.now()`. */
export interface Horizon {
  /** Every write that ended before this. */
  since: number;
  /** Set if a watcher may stand in for a sweep from this earlier time on. It misses mmap and hard links. */
  watchedSince?: number;
}

/** Among how many entries, from the first, the files and the folders are checked. */
export interface Extent {
  files: number;
  folders: number;
}

export const WHOLE: Extent = { files: Number.POSITIVE_INFINITY, folders: Number.POSITIVE_INFINITY };

interface Sweep extends Extent {
  startedAt: number;
}

function covers(outer: Extent, inner: Extent): boolean {
  return outer.files >= inner.files && outer.folders >= inner.folders;
}

/** Knows up to what time one snapshot is proved to agree with the disk. */
export class Freshness {
  /** Set for good once rg must list the folder again before the index can be used. */
  outdated = false;
  drift: Drift = { goneIds: [], newFiles: [], newFolders: [] };
  /** Grows with every change to the filters or the drift. */
  version = 0;
  /** Oldest first. None is covered by a later one. */
  #sweeps: Sweep[] = [];
  #sweeping: Promise<void> | undefined;
  #refilteredAt = NEVER;
  #watchedFrom: number | undefined;
  #lastEventAt = NEVER;
  #covering: Promise<void> | undefined;
  #watchable: boolean;

  constructor(
    readonly snapshot: Snapshot,
    private readonly pool: Pool,
    private readonly watch: FolderWatch,
    private readonly onChangedFile: (bytes: number) => void,
  ) {
    this.#watchable = snapshot.watchable;
  }

  get watched(): boolean {
    return this.#watchedFrom !== undefined && this.watch.complete;
  }

  get drifted(): boolean {
    return Object.values(this.drift).some((entries) => entries.length > 0);
  }

  /** A search that falls back on a walk leaves its sweep running. */
  async swept(): Promise<void> {
    await this.#sweeping;
  }

  /** Sweeps pass over a file with no filter, so none that began before the filters changed counts. */
  noteRefiltering(): void {
    this.#refilteredAt = performance.now();
    this.version++;
  }

  /** Resolves when that much is checked up to the horizon, or `outdated`. */
  async reach(horizon: Horizon, { files, folders } = WHOLE): Promise<void> {
    const count = this.snapshot.names.length;
    // A sweep of much of the tree is made whole, so that others can share it.
    const widened = (entries: number): number => (entries > count / 4 ? count : entries);
    const extent = { files: widened(files), folders: widened(folders) };
    this.#checkRules();
    if (horizon.watchedSince !== undefined && this.watched) await watchBarrier();
    const suffices = (sweep: Sweep): boolean =>
      covers(sweep, extent) && sweep.startedAt >= Math.max(this.#refilteredAt, this.#sweepNeededFrom(horizon));
    while (!this.outdated && !this.#sweeps.some(suffices)) {
      this.#sweeping ??= this.#sweep(extent).finally(() => {
        this.#sweeping = undefined;
      });
      await this.#sweeping;
    }
  }

  /** Starts the watcher, and sweeps, so that the next search has only to pass a barrier. */
  async prepare(changedAt: number): Promise<void> {
    if (!this.#watchable) return;
    if (!this.watched && !this.outdated) {
      this.#covering ??= this.#cover().finally(() => {
        this.#covering = undefined;
      });
      await this.#covering;
    }
    // Also if the watcher did not start: the usual cause is a deleted folder, which calls for a new listing.
    await this.reach({ since: performance.now(), watchedSince: changedAt });
  }

  #sweepNeededFrom({ since, watchedSince = since }: Horizon): number {
    if (!this.watched || this.drift.newFolders.length > 0) return since;
    return Math.min(since, Math.max(watchedSince, this.#watchedFrom ?? since, this.#lastEventAt));
  }

  async #cover(): Promise<void> {
    const { names, listing } = this.snapshot;
    const pathsOf = (kind: number): string[] =>
      names.filter((_, id) => listing.kinds[id] === kind).map((name) => listing.root + name);
    const skippedFiles = new Set(pathsOf(Kind.skippedFile));
    this.#watchedFrom = undefined;
    this.#watchable = await this.watch.cover(pathsOf(Kind.folder), (path, inPlace) => {
      if (!inPlace || !skippedFiles.has(path)) this.#lastEventAt = performance.now();
    });
    this.#watchedFrom = performance.now();
  }

  /** These are few enough to check in every search, and some lie where no watcher looks. */
  #checkRules(): void {
    const { outer, rules, listing, place } = this.snapshot;
    this.outdated ||= !(
      outer.environment === environmentKey() &&
      rulesHold(outer.states) &&
      rulesHold(rules) &&
      realRootOf(place) === listing.root
    );
  }

  #ranges(count: number, entriesPerStat: number): Range[] {
    const { listing } = this.snapshot;
    const tasks = SWEEPERS * Math.max(1, Math.ceil(count / (SWEEPERS * MAX_STATS_PER_TASK * entriesPerStat)));
    const step = Math.max(MIN_STATS_PER_TASK * entriesPerStat, Math.ceil(count / tasks));
    return Array.from({ length: Math.ceil(count / step) }, (_, task) => ({
      listing,
      from: task * step,
      to: Math.min(count, (task + 1) * step),
    }));
  }

  async #sweep({ files, folders }: Extent): Promise<void> {
    // This sweep's drift takes the place of the last one's, so it must look wherever that one found any.
    const sweep = { startedAt: performance.now(), files, folders: this.drifted ? this.snapshot.names.length : folders };
    const drifts: (Drift | undefined)[] = [];
    // Folders go first: they are few, and one that has changed too much ends the sweep.
    const tasks = this.#ranges(sweep.folders, ENTRIES_PER_FOLDER).map((range, position) => async () => {
      drifts[position] = await this.pool.run("index", "sweepFolders", range, SWEEP_TASK);
      this.outdated ||= !drifts[position];
    });
    for (const range of this.#ranges(files, 1)) {
      tasks.push(async () => {
        if (this.outdated) return;
        const changedSizes = await this.pool.run("index", "sweepFiles", range, SWEEP_TASK);
        this.version += changedSizes.length;
        for (const bytes of changedSizes) this.onChangedFile(bytes);
      });
    }
    await drain(tasks, SWEEPERS, (task) => task()).catch(() => {
      // A worker was lost, so nothing is proved.
      this.outdated = true;
    });
    const merged = <Field extends keyof Drift>(field: Field) =>
      drifts.flatMap<unknown>((drift) => drift?.[field] ?? []) as Drift[Field];
    const drift = { goneIds: merged("goneIds"), newFiles: merged("newFiles"), newFolders: merged("newFolders") };
    if (!isDeepStrictEqual(drift, this.drift)) this.version++;
    this.drift = drift;
    this.#sweeps = [...this.#sweeps.filter((earlier) => !covers(sweep, earlier)), sweep];
  }
}
