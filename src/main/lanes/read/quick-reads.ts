import { statSync } from "node:fs";
import { type Inspection, type InspectRequest, inspect } from "../../../common/files/inspect-file.js";
import { type PageReply, type PageRequest, readPage } from "../../../common/files/read-page.js";
import { CHUNK_BYTES } from "../../../common/files/regular-file.js";

const MAX_CHUNKS = 4;
const SLOW_MS = 10;
const PAUSE_MS = 2000;

/**
 * Small reads on the calling thread. One takes less time than waking a worker does.
 * Each method gives undefined for a read that belongs in the pool, which is also where errors get their words.
 */
export class QuickReads {
  #pausedUntil = 0;
  #lastWasSlow = false;

  page(request: PageRequest): PageReply | undefined {
    let chunks = 0;
    const stopIfLong = (): void => {
      if (++chunks > MAX_CHUNKS) throw new RangeError("The read is too long for this thread");
    };
    return this.#attempt(request.path, request.index !== undefined, () => readPage(request, stopIfLong));
  }

  inspect(request: InspectRequest): Inspection | undefined {
    return this.#attempt(request.path, request.maxBytes <= MAX_CHUNKS * CHUNK_BYTES, () => inspect(request));
  }

  #attempt<Result>(path: string, anySize: boolean, read: () => Result): Result | undefined {
    const started = performance.now();
    if (started < this.#pausedUntil) return undefined;
    try {
      const size = statSync(path, { throwIfNoEntry: false })?.size;
      // A file under /proc has size 0, and the kernel may take any time to make up its text.
      return size === 0 || (!anySize && (size ?? 0) > MAX_CHUNKS * CHUNK_BYTES) ? undefined : read();
    } catch {
      return undefined;
    } finally {
      const ended = performance.now();
      const slow = ended - started > SLOW_MS;
      // Twice in a row means a disk that is slow or far away, so for a while workers do the waiting.
      if (slow && this.#lastWasSlow) this.#pausedUntil = ended + PAUSE_MS;
      this.#lastWasSlow = slow;
    }
  }
}
