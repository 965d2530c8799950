import { closeSync, constants, fstatSync, openSync, readSync, type Stats, statSync } from "node:fs";
import { TalariaError } from "../errors.js";

export const CHUNK_BYTES = 64 * 1024;

// A thread reads one file at a time and never yields, so one buffer serves every read.
const chunk = Buffer.allocUnsafeSlow(CHUNK_BYTES);

function requireRegular(path: string, stats: Stats): void {
  if (stats.isFile()) return;
  const kind = stats.isDirectory() ? "a folder" : "a pipe, socket or device";
  throw new TalariaError("not_a_file", `${path} is ${kind}, not a regular file`);
}

/** Runs `use` on an open regular file. Anything else is refused unopened, since opening a FIFO wakes its writer. */
export function withRegularFile<Result>(path: string, use: (file: number, stats: Stats) => Result): Result {
  requireRegular(path, statSync(path));
  const file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const stats = fstatSync(file);
    requireRegular(path, stats);
    return use(file, stats);
  } finally {
    closeSync(file);
  }
}

/** The chunk of this number, short only at the end of the file, and valid until the next call. */
export function readChunk(file: number, number: number): Buffer {
  let filled = 0;
  // Files under /proc give a page at a time.
  while (filled < CHUNK_BYTES) {
    const count = readSync(file, chunk, filled, CHUNK_BYTES - filled, number * CHUNK_BYTES + filled);
    if (count === 0) break;
    filled += count;
  }
  return chunk.subarray(0, filled);
}

/** What a byte-order mark at the start of `head` declares. */
export function byteOrderMark(head: Buffer): { utf16?: "utf-16le" | "utf-16be"; length: number } {
  if (head[0] === 0xef && head[1] === 0xbb && head[2] === 0xbf) return { length: 3 };
  // FF FE 00 00 marks UTF-32.
  if (head[0] === 0xff && head[1] === 0xfe && !(head[2] === 0 && head[3] === 0))
    return { utf16: "utf-16le", length: 2 };
  if (head[0] === 0xfe && head[1] === 0xff) return { utf16: "utf-16be", length: 2 };
  return { length: 0 };
}
