import { createHash } from "node:crypto";
import { existsSync, statSync } from "node:fs";
import { TalariaError, toFailure } from "../../common/errors.js";
import { builtFile } from "../../common/package.js";
import type { Encoding, Vector } from "../../common/rank.js";
import type { EmbedWorker } from "../../workers/embed/embed-worker.js";
import type { Config } from "../config.js";
import { checkModel, locateModel, type ModelLocation, type ModelStatus } from "./model-files.js";
import { StatefulWorker } from "./stateful-worker.js";
import { startWasm } from "./wasm-compiler.js";

const LOAD_DEADLINE_MS = 120_000;
const ENCODE_DEADLINE_MS = 30_000;
const RESTART_PAUSE_MS = 10_000;
const MAX_WAITING_QUERIES = 256;
const MAX_CACHED_QUERIES = 256;
/** About 0.5 ms each, and a model request waits for them. */
const QUERY_TOKENS = 44;
const DOCUMENT_TOKENS = 128;
/** The first run is slow, and shows whether this is a sentence model at all. */
const FIRST_TEXT = "Is the model ready to encode a sentence?";

export interface EmbedOptions {
  /** A longer text is cut down to this. Time grows in step with it. */
  maxTokens?: number;
}

/** A loaded model. Its calls reject once it is lost or replaced, so vectors of two models never mix. */
export class Model {
  readonly #queries = new Map<string, Promise<Encoding>>();
  readonly #waiting = { queries: [] as (() => void)[], documents: [] as (() => void)[] };
  #isBusy = false;

  constructor(
    /** Changes whenever the vectors would. Store it beside them. */
    readonly id: string,
    private readonly worker: StatefulWorker<EmbedWorker>,
  ) {}

  /** Goes ahead of all documents. Lanes that ask for the same text share one encoding. */
  async encodeQuery(text: string, { maxTokens = QUERY_TOKENS }: EmbedOptions = {}): Promise<Encoding> {
    const key = createHash("sha1").update(`${maxTokens} ${text}`).digest("base64");
    const known = this.#queries.get(key);
    if (known) return known;
    if (this.#waiting.queries.length >= MAX_WAITING_QUERIES) {
      throw new TalariaError("busy", `Over ${MAX_WAITING_QUERIES} prompts are waiting for the model`);
    }
    if (this.#queries.size >= MAX_CACHED_QUERIES) this.#queries.clear();
    const encoding = this.#encode("queries", text, maxTokens);
    this.#queries.set(key, encoding);
    return encoding;
  }

  async embedQuery(text: string, options?: EmbedOptions): Promise<Vector> {
    return (await this.encodeQuery(text, options)).vector;
  }

  /** Background work: a query waits for one document at most. */
  encodeDocument(text: string, { maxTokens = DOCUMENT_TOKENS }: EmbedOptions = {}): Promise<Encoding> {
    return this.#encode("documents", text, maxTokens);
  }

  async embedDocuments(texts: string[], options?: EmbedOptions): Promise<Vector[]> {
    const vectors: Vector[] = [];
    for (const text of texts) vectors.push((await this.encodeDocument(text, options)).vector);
    return vectors;
  }

  async #encode(queue: "queries" | "documents", text: string, maxTokens: number): Promise<Encoding> {
    if (this.#isBusy) await new Promise<void>((resolve) => this.#waiting[queue].push(resolve));
    this.#isBusy = true;
    try {
      return await this.worker.call((remote) => remote.encode(text, maxTokens), ENCODE_DEADLINE_MS);
    } finally {
      const next = this.#waiting.queries.shift() ?? this.#waiting.documents.shift();
      this.#isBusy = next !== undefined;
      next?.();
    }
  }
}

interface Attempt {
  /** Of the model's files, so that a download, a repair or a new setting is noticed. */
  stamp: string;
  startedAt: number;
  status: Promise<ModelStatus>;
  worker?: StatefulWorker<EmbedWorker>;
  model?: Model;
  /** Its worker died or hung while loading, which says nothing about the files. */
  wasLost?: boolean;
}

function stampOf(location: ModelLocation | undefined): string {
  return Object.values(location?.paths ?? {})
    .map((path) => `${path} ${existsSync(path) && statSync(path).ctimeMs}`)
    .join();
}

/** Owns the one worker that holds the model. Nothing is loaded until a lane asks. */
export class Embedder {
  #attempt: Attempt | undefined;
  #isClosed = false;

  /** While the settings of `lender` name the same model, its worker serves this one too. */
  constructor(
    private readonly config: Config,
    private readonly lender?: Embedder,
  ) {}

  /** The model if it is ready now. Otherwise this starts loading it, and the caller ranks by keyword meanwhile. */
  current(): Model | undefined {
    const { worker, model } = this.#refresh();
    return worker?.isAlive ? model : undefined;
  }

  /** Waits for the model to load. Undefined if there is none that works. */
  async load(): Promise<Model | undefined> {
    await this.status();
    return this.current();
  }

  /** Loads the model, and says why if that fails. */
  status(): Promise<ModelStatus> {
    return this.#refresh().status;
  }

  async settled(): Promise<void> {
    await Promise.all([this.#attempt?.status, this.lender?.settled()]);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#attempt?.worker?.close();
  }

  #lenderOf(location: ModelLocation | undefined): Embedder | undefined {
    const { lender } = this;
    try {
      return lender && locateModel(lender.config)?.folder === location?.folder ? lender : undefined;
    } catch {
      // One profile's invalid settings are no fault of another's.
      return undefined;
    }
  }

  #refresh(): Attempt {
    const location = locateModel(this.config);
    const lender = this.#lenderOf(location);
    if (lender) {
      void this.#attempt?.worker?.close();
      this.#attempt = undefined;
      return lender.#refresh();
    }
    const stamp = stampOf(location);
    const last = this.#attempt;
    const isDead = last?.wasLost || (last?.model && !last.worker?.isAlive);
    const isRestartDue = last && isDead && performance.now() - last.startedAt > RESTART_PAUSE_MS;
    if (last?.stamp === stamp && !isRestartDue) return last;
    void last?.worker?.close();
    const attempt: Attempt = {
      stamp,
      startedAt: performance.now(),
      status: checkModel(location).then((status) => (location ? this.#start(attempt, location, status) : status)),
    };
    this.#attempt = attempt;
    return attempt;
  }

  async #start(attempt: Attempt, { folder, paths }: ModelLocation, status: ModelStatus): Promise<ModelStatus> {
    if (status.state !== "ready" || this.#isClosed || attempt !== this.#attempt) return status;
    try {
      const worker = new StatefulWorker<EmbedWorker>(builtFile("workers/embed/embed-worker.js"));
      attempt.worker = worker;
      await startWasm(
        () => worker.call((remote) => remote.load(paths), LOAD_DEADLINE_MS),
        () => worker.call((remote) => remote.encode(FIRST_TEXT, QUERY_TOKENS), ENCODE_DEADLINE_MS),
      );
      attempt.model = new Model(status.id, worker);
      return status;
    } catch (error) {
      attempt.wasLost = attempt.worker?.isAlive === false;
      await attempt.worker?.close();
      return { state: "damaged", folder, reason: `The model in ${folder} does not load: ${toFailure(error).message}` };
    }
  }
}
