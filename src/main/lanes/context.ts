import type { Config } from "../config.js";
import type { Embedder } from "../runtime/embedder.js";
import type { Pool } from "../runtime/pool.js";
import type { Store } from "../store/store.js";

/** What the engine gives each lane. Making a lane does no work: it starts what it needs on first use. */
export interface LaneContext {
  config: Config;
  pool: Pool;
  embedder: Embedder;
  store: Store;
}

export interface Lane {
  /** Resolves when the lane's background work is done. */
  settled?(): Promise<void>;
  close?(): Promise<void>;
}
