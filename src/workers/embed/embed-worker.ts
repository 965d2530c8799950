import { type MessagePort, parentPort } from "node:worker_threads";
import { expose } from "comlink";
import { comlinkEndpoint } from "../../common/comlink-endpoint.js";
import type { Encoding } from "../../common/rank.js";
import { Encoder, type ModelPaths } from "./encoder.js";

let encoder: Encoder;

const api = {
  async load(paths: ModelPaths): Promise<void> {
    encoder = await Encoder.load(paths);
  },
  encode: (text: string, maxTokens: number): Promise<Encoding> => encoder.encode(text, maxTokens),
};

export type EmbedWorker = typeof api;

expose(api, comlinkEndpoint(parentPort as MessagePort));
