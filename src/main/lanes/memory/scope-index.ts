import { setImmediate as nextTick } from "node:timers/promises";
import type { MemorySegment } from "../../../common/memory-index.js";
import { sharedCopy } from "../../../common/shared-array.js";
import * as feed from "../../store/memory-feed.js";
import type { LaneContext } from "../context.js";
import { SegmentVectors } from "./segment-vectors.js";

// Reading this many rows holds the event loop for a few milliseconds.
const MAX_SEGMENT_ROWS = 2048;
/** A last segment below this size is built again with the new rows, so that single adds do not pile up segments. */
const MIN_SEGMENT_ROWS = 256;

interface Part extends Omit<MemorySegment, "matrix"> {
  range: feed.SerialRange;
  vectors?: SegmentVectors;
}

/** One scope's memories as the workers score them. It follows the store, whichever process writes there. */
export class ScopeIndex {
  #parts: Part[] = [];
  #epoch: string | undefined;
  #vectorPosition = 0;
  #updating: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly context: LaneContext,
    private readonly scope: string,
  ) {}

  /** Catches up with the store, and with the vectors of `model` if there is one. */
  update(model: string | undefined): Promise<void> {
    const updated = this.#updating.then(async () => {
      await this.#followRows();
      if (model !== undefined) await this.#followVectors(model);
    });
    this.#updating = updated.catch(() => undefined);
    return updated;
  }

  segments(model: string | undefined): { segment: MemorySegment; sum?: Float32Array }[] {
    return this.#parts.map(({ serials, savedAt, keywords, vectors }) => {
      const usable = vectors?.model === model ? vectors : undefined;
      return { segment: { serials, savedAt, keywords, matrix: usable?.matrix }, sum: usable?.sum };
    });
  }

  /** Up to `limit` serials that had no vector at the last update, the newest first. */
  unembedded(limit: number): number[] {
    const serials: number[] = [];
    for (const { vectors } of this.#parts.toReversed())
      serials.push(...(vectors?.missing(limit - serials.length) ?? []));
    return serials;
  }

  async #followRows(): Promise<void> {
    const { scope } = this;
    const { store } = this.context;
    const state = await store.read((sql) => feed.scopeState(sql, scope));
    if (state?.epoch !== this.#epoch || this.#lastSerial() > (state?.lastSerial ?? 0)) this.#parts = [];
    this.#epoch = state?.epoch;
    if (!state) return;
    if (state.lastSerial > this.#lastSerial()) {
      const kept = this.#parts.slice(0, (this.#parts.at(-1)?.serials.length ?? 0) < MIN_SEGMENT_ROWS ? -1 : undefined);
      this.#parts = [...kept, ...(await this.#build({ after: kept.at(-1)?.range.last ?? 0, last: state.lastSerial }))];
    }
    if (this.#parts.reduce((sum, part) => sum + part.serials.length, 0) === state.size) return;
    const parts: Part[] = [];
    for (const part of this.#parts) {
      const isWhole = (await store.read((sql) => feed.countIn(sql, scope, part.range))) === part.serials.length;
      parts.push(...(isWhole ? [part] : await this.#build(part.range)));
    }
    this.#parts = parts;
  }

  #lastSerial(): number {
    return this.#parts.at(-1)?.range.last ?? 0;
  }

  async #build({ after, last }: feed.SerialRange): Promise<Part[]> {
    const { store, pool } = this.context;
    const parts: Part[] = [];
    for (let start = after; start < last; ) {
      const rows = await store.read((sql) => feed.rowsIn(sql, this.scope, { after: start, last }, MAX_SEGMENT_ROWS));
      if (rows.length === 0) break;
      const range = { after: start, last: rows[MAX_SEGMENT_ROWS - 1]?.serial ?? last };
      const texts = rows.map((row) => row.text);
      parts.push({
        range,
        serials: sharedCopy(
          Float64Array,
          rows.map((row) => row.serial),
        ),
        savedAt: sharedCopy(
          Float64Array,
          rows.map((row) => row.savedAt),
        ),
        keywords: await pool.run("rank", "indexMemories", texts, { priority: "scoring" }),
      });
      start = range.last;
    }
    return parts;
  }

  async #followVectors(model: string): Promise<void> {
    const { scope } = this;
    const { store } = this.context;
    const isLoaded = (part: Part): boolean => part.vectors?.model === model;
    const waiting = this.#parts.filter((part) => isLoaded(part) && !part.vectors?.isComplete);
    await store.read((sql) => {
      const added = waiting.length > 0 ? feed.vectorsSince(sql, scope, this.#vectorPosition, model) : [];
      for (const part of waiting) part.vectors?.add(added);
      this.#vectorPosition = feed.lastVectorPosition(sql);
    });
    for (const part of this.#parts.filter((part) => !isLoaded(part))) {
      const vectors = new SegmentVectors(model, part.serials);
      vectors.add(await store.read((sql) => feed.vectorsIn(sql, scope, part.range, model)));
      part.vectors = vectors;
      await nextTick();
    }
  }
}
