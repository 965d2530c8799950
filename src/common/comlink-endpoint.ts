import { createRequire } from "node:module";
import type { MessagePort, Worker } from "node:worker_threads";
import type { Endpoint } from "comlink";

/** Comlink's adapter for Node's threads. Its types describe an ES module, but it ships as CommonJS. */
export function comlinkEndpoint(port: MessagePort | Worker): Endpoint {
  return createRequire(import.meta.url)("comlink/dist/umd/node-adapter.js")(port);
}
