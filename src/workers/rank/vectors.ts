import { createRequire } from "node:module";
import { VECTOR_SCALE_BYTES, type Vector } from "../../common/rank.js";

// Rows pass through the kernel's own memory a block at a time. A block fits the processor's cache, so the copy costs
// little, and matrices can stay in plain shared buffers.
const PAGE_BYTES = 65_536;
const SCORES_AT = PAGE_BYTES;
const ROWS_AT = 2 * PAGE_BYTES;
const BLOCK_BYTES = 2 * PAGE_BYTES;

// The query is at address 0, widened to int16.
const KERNEL = `(module
  (memory (export "memory") ${(ROWS_AT + BLOCK_BYTES) / PAGE_BYTES})
  (func (export "score") (param $end i32) (param $width i32) (param $queryScale f32)
    (local $row i32) (local $query i32) (local $score i32) (local $sums v128)
    (local.set $row (i32.const ${ROWS_AT}))
    (local.set $score (i32.const ${SCORES_AT}))
    (loop $rows
      (local.set $sums (i32x4.splat (i32.const 0)))
      (local.set $query (i32.const 0))
      (loop $components
        (local.set $sums (i32x4.add (local.get $sums) (i32x4.add
          (i32x4.dot_i16x8_s (v128.load8x8_s (local.get $row)) (v128.load (local.get $query)))
          (i32x4.dot_i16x8_s (v128.load8x8_s offset=8 (local.get $row)) (v128.load offset=16 (local.get $query))))))
        (local.set $row (i32.add (local.get $row) (i32.const 16)))
        (local.set $query (i32.add (local.get $query) (i32.const 32)))
        (br_if $components (i32.lt_u (local.get $query) (i32.shl (local.get $width) (i32.const 1)))))
      (f32.store (local.get $score) (f32.mul
        (f32.mul (local.get $queryScale) (f32.load (local.get $row)))
        (f32.convert_i32_s (i32.add
          (i32.add (i32x4.extract_lane 0 (local.get $sums)) (i32x4.extract_lane 1 (local.get $sums)))
          (i32.add (i32x4.extract_lane 2 (local.get $sums)) (i32x4.extract_lane 3 (local.get $sums)))))))
      (local.set $row (i32.add (local.get $row) (i32.const ${VECTOR_SCALE_BYTES})))
      (local.set $score (i32.add (local.get $score) (i32.const 4)))
      (br_if $rows (i32.lt_u (local.get $row) (local.get $end))))))`;

interface Kernel {
  memory: { buffer: ArrayBuffer };
  score(end: number, width: number, queryScale: number): void;
}

// Node's types leave this global to the DOM library.
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object) => { exports: Kernel };
};

let kernel: Kernel | undefined;

function compileKernel(): Kernel {
  const watr: { default: (text: string) => Uint8Array } = createRequire(import.meta.url)("watr/compile");
  return new WebAssembly.Instance(new WebAssembly.Module(watr.default(KERNEL))).exports;
}

/** The cosine between `query` and every row of `matrix`. A row of zero bytes scores 0. */
export function scoreVectors(matrix: Uint8Array, query: Vector): Float32Array {
  kernel ??= compileKernel();
  const { buffer } = kernel.memory;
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
    kernel.score(ROWS_AT + block.length, width, queryScale);
    scores.set(new Float32Array(buffer, SCORES_AT, block.length / size), row);
  }
  return scores;
}
