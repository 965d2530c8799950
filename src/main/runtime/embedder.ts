import type { Config } from "../config.js";

export class Embedder {
  constructor(readonly config: Config) {}
  async settled(): Promise<void> {}
  async close(): Promise<void> {}
}
