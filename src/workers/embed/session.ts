/// <reference lib="es2024.arraybuffer" />
import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { createRequire } from "node:module";
import { env, InferenceSession, Tensor } from "onnxruntime-web";
import { castModel, graphOf, WEIGHTS_NAME } from "./model-graph.js";

const RUNTIME_FILE = createRequire(import.meta.url).resolve("onnxruntime-web/ort-wasm-simd-threaded.wasm");

/** An idle worker collects no garbage, so the bytes are in a buffer that can give its pages back at once. */
async function withFile<Result>(path: string, use: (bytes: Uint8Array) => Promise<Result>): Promise<Result> {
  const file = openSync(path, "r");
  const { size } = fstatSync(file);
  const buffer = new ArrayBuffer(size, { maxByteLength: size });
  try {
    return await use(new Uint8Array(buffer, 0, readSync(file, new Uint8Array(buffer))));
  } finally {
    buffer.resize(0);
    closeSync(file);
  }
}

/**
 * The runtime's Cast is one function of 490 KB, on which V8's optimizer would spend a second and 200 MB that it never
 * gives back. Calling it now has it compiled while the embedder keeps the optimizer off.
 */
async function startRuntime(binary: Uint8Array): Promise<void> {
  // More threads would spin on the cores that tool calls need.
  env.wasm.numThreads = 1;
  env.wasm.wasmBinary = binary;
  env.logLevel = "fatal";
  const session = await InferenceSession.create(castModel());
  await session.run({ from: new Tensor("int64", [1n]) });
  await session.release();
}

export async function openSession(weights: string): Promise<InferenceSession> {
  await withFile(RUNTIME_FILE, startRuntime);
  return withFile(weights, (data) =>
    InferenceSession.create(graphOf(data), { externalData: [{ path: WEIGHTS_NAME, data }] }),
  );
}
