import { closeSync, constants, fstatSync, openSync, readSync, type Stats } from "node:fs";

const BLOCK_BYTES = 256 * 1024;
const buffer = Buffer.allocUnsafeSlow(BLOCK_BYTES);

function* blocksOf(descriptor: number, overlap: number): Generator<Buffer> {
  for (let kept = 0; ; ) {
    const end = kept + readSync(descriptor, buffer, kept, BLOCK_BYTES - kept, null);
    if (end === kept) return;
    yield buffer.subarray(0, end);
    kept = Math.min(overlap, end);
    buffer.copyWithin(0, end - kept, end);
  }
}

/**
 * Reads a regular file in blocks, each of which starts with the last `overlap` bytes of the one before.
 * Gives undefined if the file cannot be read.
 */
export function readBlocks<Result>(
  path: string,
  overlap: number,
  use: (blocks: Iterable<Buffer>, stats: Stats) => Result,
): Result | undefined {
  let descriptor: number | undefined;
  try {
    // The file may have become a FIFO since it was listed.
    descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const stats = fstatSync(descriptor);
    return stats.isFile() ? use(blocksOf(descriptor, overlap), stats) : undefined;
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
