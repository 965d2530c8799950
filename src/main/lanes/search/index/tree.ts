import { setTimeout as sleep } from "node:timers/promises";
import { type Failure, toFailure } from "../../../../common/errors.js";
import { CLOCK_TICK_MS, Kind } from "../../../../common/listing.js";
import { FolderWatch } from "../../../runtime/folder-watch.js";
import { locate } from "../query.js";
import {
  type Builder,
  buildFilters,
  dropSparseSlabs,
  installFilters,
  type Place,
  takeSnapshot,
  unfilteredFiles,
} from "./building.js";
import { Freshness } from "./freshness.js";
import type { FolderStatus } from "./status.js";

// An unfiltered file costs each search an open and a read. They are filtered again once that adds up.
const FILE_COST_BYTES = 64 * 1024;
const REFILTER_AT_BYTES = 1024 * 1024;
const REST_PER_WORK = 5;
const RETRY_REFUSED_MS = 600_000;
const FIRST_RETRY_MS = 250;
// A listing's columns, the main thread's copy of a name, and a share of the watchers.
const BYTES_PER_ENTRY = 200;

export interface TreeOwner {
  maxFiles(): number;
  /** Evicts other trees until all fit in memory. Throws if this one alone does not. */
  makeRoom(tree: Tree): void;
  /** When something last may have written unseen by a watcher, if the searches of this tree are told of that. */
  changedAt(tree: Tree): number | undefined;
  onChange(): void;
}

/** The index of one folder, and the background work that keeps it useful. */
export class Tree {
  lastWatchedUseAt = Number.NEGATIVE_INFINITY;
  searches = 0;
  readonly watch = new FolderWatch();
  readonly #builder: Builder;
  readonly #stop = new AbortController();
  #current: Freshness | undefined;
  #job: Promise<void> | undefined;
  #unfilteredBytes = 0;
  #pendingSlabBytes = 0;
  #restUntil = 0;
  #retryAt = 0;
  #failures = 0;
  #refusal: string | undefined;
  #buildMs = 0;

  constructor(
    readonly place: Place,
    builder: Omit<Builder, "signal">,
    private readonly owner: TreeOwner,
  ) {
    this.#builder = { ...builder, signal: this.#stop.signal };
  }

  get bytes(): number {
    const snapshot = this.#current?.snapshot;
    const slabBytes = [...(snapshot?.slabs.values() ?? [])].reduce((sum, slab) => sum + slab.byteLength, 0);
    const listingBytes = snapshot ? snapshot.names.length * BYTES_PER_ENTRY + 2 * snapshot.listing.names.length : 0;
    return slabBytes + listingBytes + this.#pendingSlabBytes;
  }

  /** What a search may use. */
  get usable(): Freshness | undefined {
    return this.#buildMs > 0 && !this.#current?.outdated ? this.#current : undefined;
  }

  status(): FolderStatus {
    const snapshot = this.#current?.snapshot;
    const state = this.usable ? "ready" : this.#job ? "building" : this.#refusal ? "refused" : "waiting";
    return {
      path: snapshot?.listing.root.slice(0, -1) ?? locate(this.place.cwd, this.place.path),
      state,
      reason: state === "refused" ? this.#refusal : undefined,
      files: snapshot?.listing.kinds.reduce((count, kind) => count + Number(kind === Kind.file), 0) ?? 0,
      bytes: this.bytes,
      buildMs: Math.round(this.#buildMs),
      watched: this.#current?.watched ?? false,
      searches: this.searches,
    };
  }

  /** Starts whatever background work is due. With `thorough`, any change is worth it. */
  maintain(thorough = false): Promise<void> | undefined {
    const now = performance.now();
    const hasAged = this.#current?.drifted || this.#unfilteredBytes >= (thorough ? 1 : REFILTER_AT_BYTES);
    const isDue = !this.usable || (hasAged && (thorough || now >= this.#restUntil));
    if (isDue && !this.#job && !this.#stop.signal.aborted && now >= this.#retryAt) {
      this.#job = this.#update()
        .catch((error) => this.#fail(toFailure(error)))
        .finally(() => {
          this.#job = undefined;
          this.owner.onChange();
        });
      if (!this.#current) this.owner.onChange();
    }
    return this.#job;
  }

  /** Does ahead of time what the next search would have to wait for. */
  async prepare(): Promise<void> {
    const changedAt = this.owner.changedAt(this);
    if (changedAt !== undefined) await this.usable?.prepare(changedAt);
  }

  close(): void {
    this.#stop.abort();
    this.#forget();
  }

  async #update(): Promise<void> {
    // The write that called for this update must lie a tick back before its stamp proves anything.
    await sleep(CLOCK_TICK_MS + 2, undefined, { signal: this.#stop.signal });
    const startedAt = performance.now();
    const fresh =
      this.#current && !this.#current.outdated && !this.#current.drifted ? this.#current : await this.#list();
    if (this.#unfilteredBytes > 0) await this.#filter(fresh);
    const tookMs = performance.now() - startedAt;
    if (this.#buildMs > 0) this.#restUntil = performance.now() + tookMs * REST_PER_WORK;
    this.#buildMs ||= tookMs;
    this.#failures = 0;
    this.#refusal = undefined;
    await this.prepare();
  }

  async #list(): Promise<Freshness> {
    const snapshot = await takeSnapshot(this.#builder, this.place, this.#current?.snapshot, this.owner.maxFiles());
    this.#stop.signal.throwIfAborted();
    const fresh = new Freshness(snapshot, this.#builder.pool, this.watch, (bytes) => {
      this.#unfilteredBytes += FILE_COST_BYTES + bytes;
    });
    this.#replace(fresh);
    this.#unfilteredBytes = unfilteredFiles(snapshot.listing).length * FILE_COST_BYTES;
    this.owner.makeRoom(this);
    return fresh;
  }

  async #filter(fresh: Freshness): Promise<void> {
    const { snapshot } = fresh;
    this.#unfilteredBytes = 0;
    if (dropSparseSlabs(snapshot)) fresh.noteRefiltering();
    try {
      const batches = await buildFilters(this.#builder, snapshot, unfilteredFiles(snapshot.listing), (bytes) => {
        this.#pendingSlabBytes += bytes;
        this.owner.makeRoom(this);
      });
      installFilters(snapshot, batches);
      fresh.noteRefiltering();
    } finally {
      this.#pendingSlabBytes = 0;
    }
    this.#unfilteredBytes = unfilteredFiles(snapshot.listing).length * FILE_COST_BYTES;
  }

  #fail({ code, message }: Failure): void {
    const refused = code === "declined" || code === "too_large";
    // One failure is most often a write during the listing, so the next search may try again at once.
    const backOffMs = FIRST_RETRY_MS * (2 ** this.#failures++ - 1);
    this.#retryAt = performance.now() + (refused ? RETRY_REFUSED_MS : Math.min(RETRY_REFUSED_MS, backOffMs));
    this.#refusal = message;
    if (refused) this.#forget();
  }

  #replace(fresh: Freshness | undefined): void {
    // A search that still holds the old one must not rely on the watcher, which now reports to the new one.
    if (this.#current) this.#current.outdated = true;
    this.#current = fresh;
  }

  #forget(): void {
    this.watch.close();
    this.#replace(undefined);
    this.#buildMs = 0;
  }
}
