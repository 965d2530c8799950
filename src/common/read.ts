import type { CallOptions } from "./call.js";

export interface ReadArgs {
  path: string;
  /** The first line, counted from 1. */
  offset?: number;
  limit?: number;
  /** Cuts every longer line at this length. */
  maxLineBytes?: number;
}

export interface ReadOptions extends CallOptions {
  /** The read is one of a batch whose calls arrive one by one. */
  batched?: boolean;
}

export interface ReadResult {
  /** Without their line ends. */
  lines: string[];
  totalLines: number;
  /** More lines follow this page. */
  truncated: boolean;
}

/** A page as it crosses threads and the wire. */
export interface ReadPage {
  /** The lines in UTF-8 with the line ends that they have in the file, and no byte-order mark. */
  bytes: Uint8Array;
  lineCount: number;
  totalLines: number;
  truncated: boolean;
  fileSize: number;
  /** The text of the file's first bytes, from which a host can tell what kind of file it is. */
  sample: string;
}

export const DEFAULT_PAGE_LINES = 2000;
/** A page ends early rather than grow past this. */
export const MAX_PAGE_BYTES = 64 * 1024 * 1024;
/** A longer line is shown as an excerpt. */
export const MAX_LINE_BYTES = 128 * 1024;
export const EXCERPT_BYTES = 2000;

/** What follows the excerpt of a line that is too long to show. */
export function excerptMark(lineBytes: number): string {
  return `... [truncated: the line has ${lineBytes} bytes]`;
}
