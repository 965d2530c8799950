import { readFileSync } from "node:fs";
import { builtFile } from "../../common/package.js";
import { VECTOR_SCALE_BYTES, type Vector } from "../../common/rank.js";

// Rows pass through the kernel's own memory a block at a time. A block fits the processor's cache, so the copy costs
// little, and matrices can stay in plain shared buffers.
const PAGE_BYTES = 65_536;
const SCORES_AT = PAGE_BYTES;
const ROWS_AT = 2 * PAGE_BYTES;
const BLOCK_BYTES = 2 * PAGE_BYTES;

interface Kernel {
  buffer: ArrayBuffer;
  score(rowsAt: number, end: number, width: number, queryScale: number, scoresAt: number): void;
}

// Node's types leave this global to the DOM library.
declare const WebAssembly: {
  Memory: new (limits: { initial: number }) => Pick<Kernel, "buffer">;
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object, imports: object) => { exports: Pick<Kernel, "score"> };
};

let kernel: Kernel | undefined;

function loadKernel(): Kernel {
  const memory = new WebAssembly.Memory({ initial: (ROWS_AT + BLOCK_BYTES) / PAGE_BYTES });
  const code = new WebAssembly.Module(readFileSync(builtFile("workers/rank/cosines.wasm")));
  return { buffer: memory.buffer, score: new WebAssembly.Instance(code, { host: { memory } }).exports.score };
}

/** The cosine between `query` and every row of `matrix`. A row of zero bytes scores 0. */
export function scoreVectors(matrix: Uint8Array, query: Vector): Float32Array {
  kernel ??= loadKernel();
  const { buffer } = kernel;
  const size = query.length;
  const width = size - VECTOR_SCALE_BYTES;
  if (matrix.length % size !== 0) throw new RangeError("The query and the matrix come from different models");
  new Int16Array(buffer).set(new Int8Array(query.buffer, query.byteOffset, width));
  const queryScale = new DataView(query.buffer, query.byteOffset).getFloat32(width, true);
  const scores = new Float32Array(matrix.length / size);
  // An even count keeps blocks on 8-byte boundaries. Off them, shared memory is copied a byte at a time.
  const blockRows = 2 * Math.floor(BLOCK_BYTES / size / 2);
  for (let row = 0; row < scores.length; row += blockRows) {
    const block = matrix.subarray(row * size, (row + blockRows) * size);
    new Uint8Array(buffer, ROWS_AT).set(block);
    kernel.score(ROWS_AT, ROWS_AT + block.length, width, queryScale, SCORES_AT);
    scores.set(new Float32Array(buffer, SCORES_AT, block.length / size), row);
  }
  return scores;
}
