import { EXCERPT_BYTES, excerptMark, MAX_LINE_BYTES, MAX_PAGE_BYTES } from "../read.js";
import { countNewlines, NEWLINE } from "./newlines.js";

const CARRIAGE_RETURN = 0x0d;
const LINE_END = Buffer.from("\n");

function cutAtCharacter(bytes: Buffer, length: number): Buffer {
  let end = length;
  while (end > Math.max(0, length - 3) && ((bytes[end] ?? 0) & 0xc0) === 0x80) end--;
  return bytes.subarray(0, end);
}

/** Takes a file's UTF-8 bytes chunk by chunk, counts its lines, and keeps those of one page. */
export class PageBuilder {
  /** The newlines before the next chunk. */
  newlines = 0;
  lineCount = 0;
  #parts: Uint8Array[] = [];
  #pageBytes = 0;
  #lastByte = NEWLINE;
  // The line that runs on past the last chunk: its first bytes, and its length so far.
  #openParts: Buffer[] = [];
  #openBytes = 0;
  readonly #wholeBytes: number;
  readonly #excerptBytes: number;

  constructor(
    private readonly offset: number,
    private readonly limit: number,
    maxLineBytes?: number,
  ) {
    this.#wholeBytes = maxLineBytes ?? MAX_LINE_BYTES;
    this.#excerptBytes = maxLineBytes ?? EXCERPT_BYTES;
  }

  get full(): boolean {
    return this.lineCount >= this.limit || this.#pageBytes >= MAX_PAGE_BYTES;
  }

  /** The lines so far, with a last one that lacks its newline. */
  get linesSeen(): number {
    return this.newlines + (this.#lastByte === NEWLINE ? 0 : 1);
  }

  add(chunk: Buffer): void {
    const toSkip = this.offset - 1 - this.newlines;
    const count = countNewlines(chunk);
    if (!this.full && toSkip <= count) {
      let start = 0;
      for (let skipped = 0; skipped < toSkip; skipped++) start = chunk.indexOf(NEWLINE, start) + 1;
      this.#keepLines(chunk, start, count - Math.max(0, toSkip));
    }
    this.newlines += count;
    this.#lastByte = chunk.at(-1) ?? this.#lastByte;
  }

  /** The page, in memory of its own so that it can move to another thread. */
  finish(): Uint8Array<ArrayBuffer> {
    if (this.#openBytes > 0) this.#closeLine(0);
    const page = new Uint8Array(this.#pageBytes);
    let at = 0;
    for (const part of this.#parts) {
      page.set(part, at);
      at += part.length;
    }
    return page;
  }

  #keepLines(chunk: Buffer, from: number, lineEnds: number): void {
    // Whole lines are copied as one run.
    let run = from;
    let start = from;
    // Where no line can be too long and the page has room for all, there is no need to find each end.
    const allFit = chunk.length - from <= this.#wholeBytes && this.lineCount + lineEnds <= this.limit;
    const finalCount = this.lineCount + lineEnds;
    while (!this.full) {
      if (allFit && this.#openBytes === 0 && this.lineCount < finalCount) {
        this.lineCount = finalCount;
        start = chunk.lastIndexOf(NEWLINE) + 1;
        continue;
      }
      const end = chunk.indexOf(NEWLINE, start);
      if (end >= 0 && this.#openBytes === 0 && end - start <= this.#wholeBytes) {
        this.lineCount++;
        start = end + 1;
        continue;
      }
      this.#keep(Buffer.from(chunk.subarray(run, start)));
      this.#extendLine(chunk.subarray(start, end < 0 ? chunk.length : end));
      if (end < 0) return;
      this.#closeLine((chunk[end - 1] ?? this.#lastByte) === CARRIAGE_RETURN ? 1 : 0);
      this.#keep(LINE_END);
      run = start = end + 1;
    }
    this.#keep(Buffer.from(chunk.subarray(run, start)));
  }

  #extendLine(bytes: Buffer): void {
    if (this.#openBytes <= this.#wholeBytes) this.#openParts.push(Buffer.from(bytes));
    this.#openBytes += bytes.length;
  }

  /** A carriage return that belongs to the line end does not count towards the line's length. */
  #closeLine(carriageReturns: number): void {
    const line = Buffer.concat(this.#openParts);
    const lineBytes = this.#openBytes - carriageReturns;
    if (lineBytes <= this.#wholeBytes) this.#keep(line);
    else this.#keep(Buffer.concat([cutAtCharacter(line, this.#excerptBytes), Buffer.from(excerptMark(lineBytes))]));
    this.#openParts = [];
    this.#openBytes = 0;
    this.lineCount++;
  }

  #keep(bytes: Uint8Array): void {
    this.#parts.push(bytes);
    this.#pageBytes += bytes.length;
  }
}
