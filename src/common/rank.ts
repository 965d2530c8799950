import { sharedArray } from "./shared-array.js";

/** An inverted index over a fixed run of documents. Every array is in shared memory, so a task gets it for free. */
export interface KeywordIndex {
  /** Term hashes, in ascending order. */
  terms: Float64Array;
  /** The postings of term `t` run from `starts[t]` to `starts[t + 1]`. */
  starts: Uint32Array;
  documents: Uint32Array;
  frequencies: Float32Array;
  /** One for each document. */
  lengths: Float32Array;
  totalLength: number;
}

/**
 * An embedding as it is stored and scored: int8 components, padded to a multiple of 16, then a float32 that scales
 * them to unit length. Vectors of one model have one size, and a matrix is their plain concatenation.
 */
export type Vector = Uint8Array;

export interface Encoding {
  vector: Vector;
  /** For each of the text's first tokens, the signs of its own vector: one bit a component, in rows of `signRowBytes`. */
  tokenSigns: Uint8Array;
}

/** A whole number of 32-bit words. */
export function signRowBytes(vector: Vector): number {
  return Math.ceil((vector.length - VECTOR_SCALE_BYTES) / 32) * 4;
}

export const VECTOR_SCALE_BYTES = 4;
const SIMD_LANES = 16;

export function toVector(components: ArrayLike<number>): Vector {
  const values = Array.from(components);
  const width = Math.ceil(values.length / SIMD_LANES) * SIMD_LANES;
  const largest = Math.max(...values.map(Math.abs)) || 1;
  const rounded = values.map((value) => Math.round((value / largest) * 127));
  const vector = new Uint8Array(width + VECTOR_SCALE_BYTES);
  vector.set(rounded);
  new DataView(vector.buffer).setFloat32(width, 1 / (Math.hypot(...rounded) || 1), true);
  return vector;
}

/** The vector's components, at unit length. */
export function fromVector(vector: Vector): Float32Array {
  const width = vector.length - VECTOR_SCALE_BYTES;
  const scale = new DataView(vector.buffer, vector.byteOffset).getFloat32(width, true);
  return Float32Array.from(new Int8Array(vector.buffer, vector.byteOffset, width), (value) => value * scale);
}

/** The vectors end to end, in shared memory. */
export function toMatrix(vectors: readonly Vector[]): Uint8Array {
  const size = vectors[0]?.length ?? 0;
  const matrix = sharedArray(Uint8Array, vectors.length * size);
  for (const [row, vector] of vectors.entries()) matrix.set(vector, row * size);
  return matrix;
}
