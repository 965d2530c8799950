import { toVector, type Vector } from "../../../common/rank.js";
import { estimateTokens, type Tool } from "../../../common/slim.js";
import { addVector } from "../../../common/vector-math.js";
import type { IndexedTools } from "../../../workers/rank/tool-index.js";
import type { ToolVectors } from "../../../workers/rank/tool-signals.js";
import type { Model } from "../../runtime/embedder.js";
import type { LaneContext } from "../context.js";
import { CatalogVectors } from "./catalog-vectors.js";

export interface CatalogTool {
  name: string;
  toolset: string;
  /** The estimated size of its schema. */
  tokens: number;
}

function centreOf(matrix: Uint8Array, rowCount: number): Vector {
  const size = matrix.length / rowCount;
  let sum: Float32Array | undefined;
  for (let at = 0; at < matrix.length; at += size) sum = addVector(matrix.subarray(at, at + size), sum);
  return toVector(sum ?? []);
}

/** A set of tools with its index, which is built once. */
export class Catalog {
  readonly tools: CatalogTool[];
  readonly #positions: Map<string, number>;
  readonly #totalTokens: number;
  readonly #schemas: Tool[];
  #indexed: Promise<IndexedTools> | undefined;
  #vectors: CatalogVectors | undefined;
  #centred: ToolVectors | undefined;
  #preparing: Promise<unknown> | undefined;
  #isClosed = false;

  constructor(
    schemas: Tool[],
    private readonly context: LaneContext,
  ) {
    this.#schemas = schemas;
    this.tools = schemas.map((schema) => ({
      name: schema.function.name,
      toolset: schema.toolset ?? "",
      tokens: estimateTokens(schema),
    }));
    this.#totalTokens = this.tools.reduce((sum, { tokens }) => sum + tokens, 0);
    this.#positions = new Map(this.tools.map(({ name }, position) => [name, position]));
  }

  /** The positions of those of the names that are here. */
  positionsOf(names: readonly string[] = []): number[] {
    return names.flatMap((name) => this.#positions.get(name) ?? []);
  }

  tokenShare(position: number): number {
    return (this.tools[position] as CatalogTool).tokens / this.#totalTokens;
  }

  indexed(): Promise<IndexedTools> {
    this.#indexed ??= this.context.pool
      .run("rank", "buildToolIndex", this.#schemas, { priority: "scoring" })
      .catch((error) => {
        this.#indexed = undefined;
        throw error;
      });
    return this.#indexed;
  }

  /** The tools' vectors if they are ready or cached. Otherwise they are made in the background. */
  async vectors(): Promise<(ToolVectors & { model: Model }) | undefined> {
    const { embedder } = this.context;
    const model = embedder.current();
    if (model) {
      const { matrix } = await this.#embedWith(model);
      if (!matrix) return undefined;
      if (this.#centred?.matrix !== matrix) this.#centred = { matrix, centre: centreOf(matrix, 2 * this.tools.length) };
      return { model, ...this.#centred };
    }
    this.#preparing ??= embedder
      .load()
      .then((loaded) => loaded && this.#embedWith(loaded))
      .catch(() => undefined)
      .finally(() => (this.#preparing = undefined));
    return undefined;
  }

  async settled(): Promise<void> {
    await this.#preparing;
    await this.#vectors?.finished;
  }

  close(): void {
    this.#isClosed = true;
    this.#vectors?.stop();
  }

  async #embedWith(model: Model): Promise<{ matrix?: Uint8Array }> {
    const { passages } = await this.indexed();
    if (this.#isClosed) return {};
    const last = this.#vectors;
    const isCurrent = last?.matrix ? last.model.id === model.id : last?.model === model;
    this.#vectors = last && isCurrent ? last : new CatalogVectors(model, passages, this.context.store);
    const vectors = this.#vectors;
    await vectors.cacheRead;
    return vectors;
  }
}
