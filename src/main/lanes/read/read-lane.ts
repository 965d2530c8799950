import * as v from "valibot";
import { type Failed, TalariaError, toFailure } from "../../../common/errors.js";
import type { LineIndex, PageReply, PageRequest } from "../../../common/files/read-page.js";
import {
  DEFAULT_PAGE_LINES,
  MAX_PAGE_BYTES,
  type ReadArgs,
  type ReadOptions,
  type ReadPage,
  type ReadResult,
} from "../../../common/read.js";
import { RecentMap } from "../../../common/recent-map.js";
import { sharedArray } from "../../../common/shared-array.js";
import { validate, wholeNumber } from "../../../common/validate.js";
import type { Lane, LaneContext } from "../context.js";
import { QuickReads } from "./quick-reads.js";
import { WholeFiles } from "./whole-files.js";

const MAX_INDEXED_FILES = 64;

const readSchema = v.object({
  path: v.pipe(v.string(), v.nonEmpty("is empty"), v.excludes("\0", "holds a NUL character")),
  offset: v.nullish(wholeNumber(1), 1),
  limit: v.nullish(wholeNumber(1), DEFAULT_PAGE_LINES),
  maxLineBytes: v.optional(wholeNumber(1, MAX_PAGE_BYTES)),
});

export function toReadResult({ bytes, lineCount, totalLines, truncated }: ReadPage): ReadResult {
  const text = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString();
  return { lines: text.split(text.includes("\r") ? /\r?\n/ : "\n", lineCount), totalLines, truncated };
}

export class ReadLane implements Lane {
  /** By path. Workers hold no state, so an index travels with each request. */
  readonly #indexes = new RecentMap<string, LineIndex>(MAX_INDEXED_FILES);
  /** The checks of new indexes that are under way, by path. */
  readonly #vetting = new Map<string, Promise<void>>();
  /** Cancel flags that were never set. Shared memory is slow to make and to collect. */
  readonly #spareFlags: Int32Array[] = [];

  readonly #quick = new QuickReads();
  #running = 0;
  #isClosed = false;
  readonly files: WholeFiles;

  constructor(readonly context: LaneContext) {
    this.files = new WholeFiles(context, this.#quick);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#indexes.clear();
  }

  /** Reads the pages in one pool task, unless it is one small page alone. A failure takes the place of its page. */
  async readPages(calls: ReadArgs[], options: ReadOptions = {}): Promise<(ReadPage | Failed)[]> {
    // The pool closes after the lanes, and would still take a batch's later reads.
    if (this.#isClosed) throw new TalariaError("closed", "The engine is closed");
    this.context.config.requireOn("read");
    if (this.#vetting.size > 0) await Promise.all(calls.map((args) => this.#vetting.get(args?.path)));
    const checked = calls.map((args) => this.#toRequest(args));
    const requests = checked.filter((request): request is PageRequest => !("error" in request));
    const replies = (await this.#run(requests, options)).values();
    return checked.map((request) => {
      if ("error" in request) return request;
      const reply = replies.next().value as PageReply | Failed;
      if ("error" in reply) return reply;
      if (reply.index) this.#vet(request.path, reply.index);
      else if (request.index) this.#indexes.set(request.path, request.index);
      return reply.page;
    });
  }

  #toRequest(args: ReadArgs): PageRequest | Failed {
    try {
      const request = validate(readSchema, args);
      return { ...request, index: this.#indexes.get(request.path) };
    } catch (error) {
      return { error: toFailure(error) };
    }
  }

  async #run(requests: PageRequest[], { signal, batched }: ReadOptions): Promise<(PageReply | Failed)[]> {
    this.#running++;
    try {
      // The other tasks of a batch arrive in this same tick.
      await Promise.resolve();
      signal?.throwIfAborted();
      const alone = !batched && this.#running === 1 && requests.length === 1;
      const quick = alone && this.#quick.page(requests[0] as PageRequest);
      return quick ? [quick] : await this.#runInPool(requests, signal);
    } finally {
      this.#running--;
    }
  }

  async #runInPool(requests: PageRequest[], signal?: AbortSignal): Promise<(PageReply | Failed)[]> {
    const cancelled = signal && (this.#spareFlags.pop() ?? sharedArray(Int32Array, 1));
    const cancel = (): unknown => cancelled && Atomics.store(cancelled, 0, 1);
    signal?.addEventListener("abort", cancel);
    try {
      return await this.context.pool.run("files", "readPages", { requests, cancelled });
    } finally {
      signal?.removeEventListener("abort", cancel);
      if (cancelled && !signal.aborted) this.#spareFlags.push(cancelled);
    }
  }

  /** A write through a mapping can move line ends under the same stamp, so such a file keeps no index. */
  #vet(path: string, index: LineIndex): void {
    if (this.#vetting.has(path)) return;
    const vetted = this.context.pool
      .run("index", "requireHonestTimes", path, { priority: "scoring" })
      .then(
        () => void this.#indexes.set(path, index),
        () => undefined,
      )
      .finally(() => this.#vetting.delete(path));
    this.#vetting.set(path, vetted);
  }
}
