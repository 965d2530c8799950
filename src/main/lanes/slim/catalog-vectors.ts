import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { toMatrix, type Vector } from "../../../common/rank.js";
import type { Model } from "../../runtime/embedder.js";
import type { Store } from "../../store/store.js";
import { readToolVectors, saveToolVectors } from "../../store/tool-vectors.js";

const PASSAGE_TOKENS = 64;
const PASSAGES_PER_SAVE = 32;
/** The turn that brings a new catalogue has its own message to encode, and would wait behind a passage. */
const START_DELAY_MS = 100;

/** One catalogue's vectors under one model. The store is only a cache: without it they are made afresh. */
export class CatalogVectors {
  /** Set once every passage has its vector. */
  matrix: Uint8Array | undefined;
  /** Resolves when the cache has been read, with the matrix set if the cache held it all. */
  readonly cacheRead: Promise<unknown>;
  readonly finished: Promise<void>;
  #isStopped = false;

  constructor(
    readonly model: Model,
    passages: string[],
    private readonly store: Store,
  ) {
    const keys = passages.map((text) => createHash("sha1").update(`${model.id} ${text}`).digest("base64"));
    const cached = readToolVectors(store, keys).catch(() => new Map<string, Vector>());
    // A lost worker leaves the matrix unset. Its successor is a new model, which starts over from the cache.
    this.finished = cached.then((vectors) => this.#complete(vectors, keys, passages)).catch(() => undefined);
    this.cacheRead = cached;
  }

  stop(): void {
    this.#isStopped = true;
  }

  async #complete(vectors: Map<string, Vector>, keys: string[], passages: string[]): Promise<void> {
    const unsaved = new Map<string, Vector>();
    const save = (): Promise<void> => saveToolVectors(this.store, unsaved).catch(() => undefined);
    if (!keys.every((key) => vectors.has(key))) await sleep(START_DELAY_MS);
    for (const [row, key] of keys.entries()) {
      if (vectors.has(key)) continue;
      const [vector] = await this.model.embedDocuments([passages[row] as string], { maxTokens: PASSAGE_TOKENS });
      if (this.#isStopped) return;
      vectors.set(key, vector as Vector);
      unsaved.set(key, vector as Vector);
      if (unsaved.size < PASSAGES_PER_SAVE) continue;
      await save();
      unsaved.clear();
    }
    this.matrix = toMatrix(keys.map((key) => vectors.get(key) as Vector));
    if (unsaved.size > 0) await save();
  }
}
