import { VECTOR_SCALE_BYTES, type Vector } from "./rank.js";

export function dot(left: Float32Array, right: Float32Array): number {
  return left.reduce((sum, value, position) => sum + value * (right[position] as number), 0);
}

export function plus(base: Float32Array, weight: number, added: Float32Array): Float32Array {
  return base.map((value, position) => value + weight * (added[position] as number));
}

/** Adds a stored vector, at unit length, to `sum`. It runs for every memory, so it makes no copy. */
export function addVector(
  vector: Vector,
  sum: Float32Array = new Float32Array(vector.length - VECTOR_SCALE_BYTES),
): Float32Array {
  const scale = new DataView(vector.buffer, vector.byteOffset).getFloat32(sum.length, true);
  const components = new Int8Array(vector.buffer, vector.byteOffset, sum.length);
  for (let position = 0; position < sum.length; position++) {
    (sum[position] as number) += scale * (components[position] as number);
  }
  return sum;
}
