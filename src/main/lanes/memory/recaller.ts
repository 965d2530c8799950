import { setTimeout as sleep } from "node:timers/promises";
import type { EarlierExchange } from "../../../common/memory.js";
import type { MemoryHit } from "../../../common/memory-index.js";
import type { Encoding } from "../../../common/rank.js";
import { RecentMap } from "../../../common/recent-map.js";
import { plus } from "../../../common/vector-math.js";
import { within } from "../../../common/within.js";
import type { Model } from "../../runtime/embedder.js";
import { type Selection, selectSerials } from "../../store/memories.js";
import { saveEncoding, tokenSignsOf, unembeddedAmong } from "../../store/memory-feed.js";
import type { LaneContext } from "../context.js";
import { toQuestion } from "./query.js";
import { ScopeIndex } from "./scope-index.js";

const MAX_INDEXED_SCOPES = 256;
const SCORING = { priority: "scoring" } as const;
const EMBEDDING_BATCH = 16;
/** How long a recall waits for memories that were saved just before it. */
const FRESH_WAIT_MS = 250;

export interface Search extends EarlierExchange {
  scopes: string[];
  prompt: string;
  limit: number;
  filter?: Selection;
  /** How long to wait for the model to load, and again to encode, before ranking by words alone. */
  modelWaitMs: number;
}

/** Ranks the memories of the scopes in use, and embeds them in the background. */
export class Recaller {
  readonly #indexes = new RecentMap<string, ScopeIndex>(MAX_INDEXED_SCOPES);
  readonly #toEmbed = new Set<ScopeIndex>();
  #embedding: Promise<void> | undefined;
  #isClosed = false;

  constructor(private readonly context: LaneContext) {}

  async search({ scopes, prompt, limit, filter, modelWaitMs, ...before }: Search): Promise<MemoryHit[]> {
    const { embedder, pool, store } = this.context;
    const indexes = scopes.map((scope) => this.#index(scope));
    await Promise.all(indexes.map((index) => index.update(undefined)));
    // With nothing to recall, the model is never loaded.
    if (indexes.every((index) => index.segments(undefined).length === 0)) return [];
    const model = embedder.current() ?? (await within(modelWaitMs, embedder.load()));
    const [encoded] = await Promise.all([
      within(modelWaitMs, toQuestion(prompt, before, model)),
      this.#loadVectors(indexes, model),
    ]);
    const question = encoded ?? (await toQuestion(prompt, before, undefined));
    const allowed = filter && Float64Array.from(await store.read((sql) => selectSerials(sql, { ...filter, scopes })));
    const parts = indexes.flatMap((index) => index.segments(model?.id));
    const sums = parts.flatMap(({ sum }) => (sum ? [sum] : []));
    const vectorSum = sums.length > 0 ? sums.reduce((total, sum) => plus(total, 1, sum)) : undefined;
    const segments = parts.map(({ segment }) => segment);
    const candidates = await pool.run(
      "rank",
      "findMemories",
      { ...question, segments, vectorSum, allowed, limit },
      SCORING,
    );
    const message = question.message.encoding;
    if (model && message && candidates.length > 1) {
      const serials = candidates.map(({ serial }) => serial);
      const signs = await store.read((sql) => tokenSignsOf(sql, serials, model.id));
      for (const candidate of candidates) candidate.tokenSigns = signs.get(candidate.serial);
    }
    const memoryCount = segments.reduce((sum, { serials }) => sum + serials.length, 0);
    return pool.run("rank", "rerankMemories", { candidates, message, memoryCount }, SCORING);
  }

  /** Starts indexing and embedding these scopes. */
  prepare(scopes: string[]): void {
    this.#embedLater(scopes.map((scope) => this.#index(scope)));
  }

  async settled(): Promise<void> {
    while (this.#embedding) await this.#embedding;
  }

  close(): void {
    this.#isClosed = true;
  }

  #index(scope: string): ScopeIndex {
    const index = this.#indexes.get(scope) ?? new ScopeIndex(this.context, scope);
    this.#indexes.set(scope, index);
    return index;
  }

  async #loadVectors(indexes: ScopeIndex[], model: Model | undefined): Promise<void> {
    if (!model) return this.#embedLater(indexes);
    await Promise.all(indexes.map((index) => index.update(model.id)));
    const missing = indexes.flatMap((index) => index.unembedded(EMBEDDING_BATCH + 1)).length;
    if (missing === 0) return;
    this.#embedLater(indexes);
    if (missing <= EMBEDDING_BATCH) await within(FRESH_WAIT_MS, this.#embedding);
  }

  #embedLater(indexes: ScopeIndex[]): void {
    for (const index of indexes) this.#toEmbed.add(index);
    this.#embedding ??= this.#embedAll();
  }

  async #embedAll(): Promise<void> {
    // Saves that come one after another are indexed together.
    await sleep(1);
    // A scope with more to do goes to the back, so a large one holds up no other.
    for (const index of this.#toEmbed) {
      this.#toEmbed.delete(index);
      // After a failure, the scope's next recall asks again.
      if (!this.#isClosed && (await this.#embedBatch(index).catch(() => false))) this.#toEmbed.add(index);
    }
    this.#embedding = undefined;
  }

  async #embedBatch(index: ScopeIndex): Promise<boolean> {
    const { embedder, store } = this.context;
    await index.update(undefined);
    const model = index.segments(undefined).length > 0 && (embedder.current() ?? (await embedder.load()));
    if (!model) return false;
    await index.update(model.id);
    const rows = await store.read((sql) => unembeddedAmong(sql, index.unembedded(EMBEDDING_BATCH), model.id));
    if (rows.length === 0) return false;
    const encodings = new Map<number, Encoding>();
    for (const { serial, text } of rows) encodings.set(serial, await model.encodeDocument(text));
    await store.write((sql) => {
      for (const [serial, encoding] of encodings) saveEncoding(sql, serial, encoding, model.id);
    });
    return true;
  }
}
