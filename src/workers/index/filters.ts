import { readdirSync, readFileSync } from "node:fs";
import { bitCount } from "../../common/bit-count.js";
import { bitsOf, GRAM_BYTES, hashGram, roll } from "../../common/grams.js";
import { settledBefore, stampOf } from "../../common/listing.js";
import { sharedArray } from "../../common/shared-array.js";
import { readBlocks } from "./blocks.js";
import { giveWay } from "./give-way.js";

const MIN_WORDS = 16;
const MAX_WORDS = 1 << 18;
const MAX_DENSITY = 0.4;
const MAX_TEXT_BYTES = 64 * 1024 * 1024;
const BYTES_PER_TASK = 16 * 1024 * 1024;
const PASSES_ALL = Int32Array.of(-1);
// The Kelvin sign and the long s, which match k and s when case is ignored.
const FOLDS_TO_ASCII = [Buffer.from("\u212A"), Buffer.from("\u017F")];
const UTF16_MARKS = [0xfffe, 0xfeff];
const SHARED_WRITABLE_MAPPING = / .w.s \S+ \S+ (\d+)/g;

const scratch = new Int32Array(MAX_WORDS);

export interface FilterRequest {
  paths: string[];
  /** The time before `mappedInodes` was taken. */
  sinceMs: number;
  mappedInodes: Set<number>;
  runningSearches: Int32Array;
}

export interface FilteredFile {
  start: number;
  words: number;
  isText: boolean;
  stamp: number[];
}

export interface Filters {
  slab: Int32Array;
  /** For the first so many of `paths`. A file that cannot be read, or may change unseen, has no filter. */
  files: (FilteredFile | undefined)[];
}

function addGrams(block: Uint8Array, length: number, wordMask: number): void {
  let gram = 0;
  for (let at = 0; at < length; at++) {
    gram = roll(gram, block[at] as number);
    const hash = hashGram(gram);
    (scratch[hash & wordMask] as number) |= bitsOf(hash);
  }
}

/** Halves the filter in `scratch` while it stays sparse enough to rule files out. */
function shrink(words: number): Int32Array {
  const half = words >>> 1;
  if (half < MIN_WORDS) return scratch.slice(0, words);
  let bits = 0;
  for (let at = 0; at < half; at++) bits += bitCount((scratch[at] as number) | (scratch[at + half] as number));
  if (bits > half * 32 * MAX_DENSITY) return scratch.slice(0, words);
  for (let at = 0; at < half; at++) (scratch[at] as number) |= scratch[at + half] as number;
  return shrink(half);
}

/** rg reports nothing past a file's first NUL, so the filter ends there. UTF-16 it transcodes, so that always passes. */
function filterOf(blocks: Iterable<Buffer>, size: number, pause: () => void) {
  const words = Math.min(MAX_WORDS, Math.max(MIN_WORDS, 2 ** Math.ceil(Math.log2(size / 8))));
  scratch.fill(0, 0, words);
  let bytes = 0;
  for (const block of blocks) {
    const isUtf16 = bytes === 0 && block.length >= 2 && UTF16_MARKS.includes(block.readUInt16BE());
    const nul = block.indexOf(0);
    const text = nul < 0 ? block : block.subarray(0, nul);
    bytes += block.length;
    if (isUtf16 || bytes > MAX_TEXT_BYTES || FOLDS_TO_ASCII.some((letter) => text.includes(letter))) {
      return { filter: PASSES_ALL, isText: false, bytes };
    }
    addGrams(text, text.length, words - 1);
    if (nul >= 0) return { filter: shrink(words), isText: false, bytes };
    pause();
  }
  return { filter: shrink(words), isText: true, bytes };
}

export function buildFilters({ paths, sinceMs, mappedInodes, runningSearches }: FilterRequest): Filters {
  const files: Filters["files"] = [];
  const filters: [start: number, filter: Int32Array][] = [];
  let slabWords = 0;
  let bytesRead = 0;
  for (const path of paths) {
    if (bytesRead > BYTES_PER_TASK) break;
    const file = readBlocks(path, GRAM_BYTES - 1, (blocks, stats) => {
      if (!settledBefore(stats, sinceMs) || mappedInodes.has(stats.ino)) return undefined;
      const { filter, isText, bytes } = filterOf(blocks, stats.size, () => giveWay(runningSearches));
      const start = slabWords;
      filters.push([start, filter]);
      slabWords += filter.length;
      bytesRead += bytes;
      return { start, words: filter.length, isText, stamp: stampOf(stats) };
    });
    files.push(file);
  }
  const slab = sharedArray(Int32Array, slabWords);
  for (const [start, filter] of filters) slab.set(filter, start);
  return { slab, files };
}

/** Files that a process has mapped for writing. Only its first write to each page changes such a file's times. */
export function findMappedInodes(runningSearches: Int32Array): Set<number> {
  const inodes = new Set<number>();
  if (process.platform !== "linux") return inodes;
  for (const pid of readdirSync("/proc").filter(Number)) {
    giveWay(runningSearches);
    try {
      const mappings = readFileSync(`/proc/${pid}/maps`, "latin1").matchAll(SHARED_WRITABLE_MAPPING);
      for (const [, inode] of mappings) inodes.add(Number(inode));
    } catch {
      // The process has ended, or is another user's.
    }
  }
  return inodes;
}
