import { sharedArray } from "../../../common/shared-array.js";
import { addVector } from "../../../common/vector-math.js";
import type { VectorRow } from "../../store/memory-feed.js";

/** A segment's vectors of one model, filled in as they are made. */
export class SegmentVectors {
  matrix: Uint8Array | undefined;
  sum: Float32Array | undefined;
  /** The row of each serial that has no vector yet, the newest first. */
  readonly #missing: Map<number, number>;
  readonly #rowCount: number;

  constructor(
    readonly model: string,
    serials: Float64Array,
  ) {
    this.#missing = new Map(Array.from(serials, (serial, row) => [serial, row] as const).reverse());
    this.#rowCount = serials.length;
  }

  get isComplete(): boolean {
    return this.#missing.size === 0;
  }

  missing(limit: number): number[] {
    return limit > 0 ? [...this.#missing.keys()].slice(0, limit) : [];
  }

  add(vectors: VectorRow[]): void {
    for (const { serial, vector } of vectors) {
      const row = this.#missing.get(serial);
      if (row === undefined) continue;
      this.matrix ??= sharedArray(Uint8Array, this.#rowCount * vector.length);
      this.matrix.set(vector, row * vector.length);
      this.sum = addVector(vector, this.sum);
      this.#missing.delete(serial);
    }
  }
}
