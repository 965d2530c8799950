import type { Stats } from "node:fs";
import { TalariaError } from "../errors.js";
import { settledBefore, stampOf } from "../listing.js";
import type { ReadArgs, ReadPage } from "../read.js";
import { sharedCopy } from "../shared-array.js";
import { PageBuilder } from "./page-builder.js";
import { byteOrderMark, CHUNK_BYTES, readChunk, withRegularFile } from "./regular-file.js";

const SAMPLE_BYTES = 1000;
// As far as git looks for a NUL.
const BINARY_CHECK_BYTES = 8000;
const MIN_INDEXED_BYTES = 256 * 1024;

/** Where a large file's lines lie, so that a later page needs no scan. It holds none of the text. */
export interface LineIndex {
  stamp: string;
  totalLines: number;
  /** For each chunk, the newlines before it. In shared memory. */
  newlinesBefore: Float64Array;
}

export interface PageRequest extends ReadArgs {
  offset: number;
  limit: number;
  index?: LineIndex;
}

export interface PageReply {
  page: ReadPage & { bytes: Uint8Array<ArrayBuffer> };
  /** Made by this read. */
  index?: LineIndex;
}

/** The last chunk that starts before line `offset` does. */
function chunkBefore({ newlinesBefore }: LineIndex, offset: number): number {
  return Math.max(
    0,
    newlinesBefore.findLastIndex((newlines) => newlines < offset - 1),
  );
}

function readOpenFile(file: number, stats: Stats, request: PageRequest, beforeChunk?: () => void): PageReply {
  const { path, offset, limit, maxLineBytes } = request;
  const head = readChunk(file, 0);
  const mark = byteOrderMark(head);
  const utf16 = mark.utf16 && new TextDecoder(mark.utf16, { ignoreBOM: true });
  if (!utf16 && head.subarray(0, BINARY_CHECK_BYTES).includes(0)) {
    throw new TalariaError("binary_file", `${path} holds NUL bytes, so it is not text in UTF-8 or marked UTF-16`);
  }
  const sample = utf16
    ? new TextDecoder(mark.utf16).decode(head.subarray(0, SAMPLE_BYTES))
    : head.toString("utf8", 0, SAMPLE_BYTES);

  const stamp = stampOf(stats).join();
  const known = request.index?.stamp === stamp ? request.index : undefined;
  const deservesIndex = !known && !utf16 && stats.size >= MIN_INDEXED_BYTES && settledBefore(stats, Date.now());
  const newlinesBefore: number[] | undefined = deservesIndex ? [] : undefined;
  const builder = new PageBuilder(offset, limit, maxLineBytes);
  let number = known ? chunkBefore(known, offset) : 0;
  builder.newlines = known?.newlinesBefore[number] ?? 0;
  let bytesRead = 0;
  for (let more = true; more && !(known && builder.full); number++) {
    beforeChunk?.();
    const chunk = number === 0 ? head : readChunk(file, number);
    const text = number === 0 ? chunk.subarray(mark.length) : chunk;
    more = chunk.length === CHUNK_BYTES;
    bytesRead += chunk.length;
    newlinesBefore?.push(builder.newlines);
    builder.add(utf16 ? Buffer.from(utf16.decode(text, { stream: more })) : text);
  }

  const bytes = builder.finish();
  const { lineCount } = builder;
  const totalLines = known?.totalLines ?? builder.linesSeen;
  const truncated = offset - 1 + lineCount < totalLines;
  return {
    // The size that /proc and /sys report is not that of their text.
    page: { bytes, lineCount, totalLines, truncated, fileSize: known ? stats.size : bytesRead, sample },
    index: newlinesBefore && { stamp, totalLines, newlinesBefore: sharedCopy(Float64Array, newlinesBefore) },
  };
}

/** `beforeChunk` can stop the read by throwing. */
export function readPage(request: PageRequest, beforeChunk?: () => void): PageReply {
  return withRegularFile(request.path, (file, stats) => readOpenFile(file, stats, request, beforeChunk));
}
