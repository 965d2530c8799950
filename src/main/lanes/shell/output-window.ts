import { isAscii } from "node:buffer";

const MAX_CHARACTER_BYTES = 4;

const continues = (byte: number | undefined): boolean => ((byte ?? 0) & 0xc0) === 0x80;

function countCharacters(bytes: Buffer): number {
  if (isAscii(bytes)) return bytes.length;
  let count = 0;
  for (let at = 0; at < bytes.length; at++) if (!continues(bytes[at])) count++;
  return count;
}

/** The nearest place, going by `step`, where a cut splits no character. */
function boundary(bytes: Buffer, from: number, step: 1 | -1): number {
  for (let moved = 0; moved < MAX_CHARACTER_BYTES; moved++) {
    if (!continues(bytes[from + moved * step])) return Math.max(0, from + moved * step);
  }
  return from;
}

export interface KeptOutput {
  head: Buffer;
  /** Empty unless something was left out. */
  tail: Buffer;
  omittedBytes: number;
  omittedCharacters: number;
}

/** Keeps the start and the end of a stream, and counts what lies between. */
export class OutputWindow {
  readonly #head: Buffer[] = [];
  readonly #tail: Buffer[] = [];
  #headSize = 0;
  #tailSize = 0;
  #bytes = 0;
  #droppedCharacters = 0;

  constructor(
    private readonly headBytes: number,
    private readonly tailBytes: number,
  ) {}

  add(chunk: Buffer): void {
    this.#bytes += chunk.length;
    // One byte more than the head, which shows whether its cut splits a character.
    if (this.#headSize <= this.headBytes) {
      this.#head.push(Buffer.from(chunk));
      this.#headSize += chunk.length;
      return;
    }
    this.#tail.push(Buffer.from(chunk));
    this.#tailSize += chunk.length;
    if (this.#tailSize > 2 * this.tailBytes) this.#dropOldest();
  }

  finish(): KeptOutput {
    const held = Buffer.concat([...this.#head, ...this.#tail]);
    if (this.#bytes <= this.headBytes + this.tailBytes) {
      return { head: held, tail: held.subarray(0, 0), omittedBytes: 0, omittedCharacters: 0 };
    }
    const head = held.subarray(0, boundary(held, this.headBytes, -1));
    const tail = held.subarray(boundary(held, held.length - this.tailBytes, 1));
    const between = held.subarray(head.length, held.length - tail.length);
    const omittedCharacters = this.#droppedCharacters + countCharacters(between);
    return { head, tail, omittedBytes: this.#bytes - head.length - tail.length, omittedCharacters };
  }

  #dropOldest(): void {
    let count = 0;
    for (const chunk of this.#tail) {
      if (this.#tailSize - chunk.length < this.tailBytes) break;
      this.#tailSize -= chunk.length;
      this.#droppedCharacters += countCharacters(chunk);
      count++;
    }
    this.#tail.splice(0, count);
  }
}
