import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { InferenceSession, Tensor } from "onnxruntime-web";
import { describe, expect, it, onTestFinished } from "vitest";
import { builtFile } from "../src/common/package.js";
import { hermesProfile } from "../src/main/config.js";
import { Engine } from "../src/main/engine.js";
import { fetchModel } from "../src/main/runtime/model-download.js";
import { checkModel } from "../src/main/runtime/model-files.js";
import { StatefulWorker } from "../src/main/runtime/stateful-worker.js";
import { openSession } from "../src/workers/embed/session.js";
import { modelFolder } from "./support/embedding-model.js";
import { scratch, testEngine } from "./support/scratch.js";
import { TOOLS } from "./support/tool-catalog.js";

const realModel = await modelFolder();

describe("fetchModel", () => {
  const sha256 = createHash("sha256").update("weights").digest("hex");
  const model = { repository: "a/b", revision: "r", files: [{ path: "model.onnx", bytes: 7, sha256 }] };
  async function hub(answer: RequestListener) {
    const server = createServer(answer).listen(0, "127.0.0.1");
    await once(server, "listening");
    onTestFinished(() => void server.close());
    return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  }

  it("replaces a damaged file, reports progress, and then fetches nothing", async () => {
    const [asked, progress]: [unknown[], number[][]] = [[], []];
    const endpoint = await hub((request, response) => asked.push(request.url) && response.end("weights"));
    const options = { model, endpoint, folder: scratch({ "model.onnx": "damaged" }) };
    await fetchModel({ ...options, onProgress: (...bytes) => progress.push(bytes) });
    expect(await fetchModel(options)).toMatchObject({ downloadedBytes: 0 });
    expect(readFileSync(join(options.folder, "model.onnx"), "utf8")).toBe("weights");
    expect([asked, progress.at(-1)]).toEqual([["/a/b/resolve/r/model.onnx"], [7, 7]]);
  });

  it.each<[string, RequestListener]>([
    ["pinned hash", (_, response) => response.end("changed")],
    ["larger", (_, response) => response.end("weights and more")],
    ["404", (_, response) => response.writeHead(404).end()],
    ["Could not download", (_, response) => response.write("wei", () => response.destroy())],
  ])("keeps nothing when it fails with %s", async (message, answer) => {
    const folder = scratch();
    await expect(fetchModel({ model, endpoint: await hub(answer), folder })).rejects.toThrow(message);
    expect(readdirSync(folder)).toEqual([]);
  });
});

describe("StatefulWorker", () => {
  function start() {
    const source = `
      const { expose } = require(${JSON.stringify(builtFile("../node_modules/comlink"))});
      import(${JSON.stringify(builtFile("common/comlink-endpoint.js"))}).then(({ comlinkEndpoint }) =>
        expose({ answer() {}, exit: () => process.exit(3), spin() { for (;;); } }, comlinkEndpoint(require("node:worker_threads").parentPort)));`;
    const worker = new StatefulWorker<Record<"answer" | "exit" | "spin", () => void>>(
      join(scratch({ "w.cjs": source }), "w.cjs"),
    );
    onTestFinished(() => worker.close());
    return worker;
  }

  it("rejects when the worker exits", async () => {
    await expect(start().call((remote) => remote.exit(), 60_000)).rejects.toMatchObject({ code: "lost" });
  });

  it("ends a worker that is stuck", async () => {
    const worker = start();
    await worker.call((remote) => remote.answer(), 60_000);
    await expect(worker.call((remote) => remote.spin(), 300)).rejects.toMatchObject({ code: "deadline" });
    expect(worker.isAlive).toBe(false);
  });
});

it("finds a download damaged by its hash", async () => {
  const folder = scratch({ file: "{}" });
  const file = join(folder, "file");
  const paths = { weights: file, tokenizer: file, tokenizerConfig: file };
  expect(await checkModel({ folder, isPinned: true, paths })).toMatchObject({ state: "damaged" });
});

it.skipIf(!realModel)(
  "ranks by keyword while the model is missing or corrupt, and takes it up once mended",
  async () => {
    const path = scratch();
    const engine = await testEngine({ model: { path } });
    const { embedder } = engine.context;
    const decide = () => engine.lanes.slim.decide({ tools: TOOLS, prompt: "What's the weather in Oslo?" });
    const byKeyword = { ranking: "keyword", listed: expect.arrayContaining(["forecast"]) };
    expect([(await embedder.status()).state, await decide()]).toMatchObject(["missing", byKeyword]);

    cpSync(realModel as string, path, { recursive: true });
    writeFileSync(join(path, "onnx/model_quantized.onnx"), "not a model");
    expect([(await embedder.status()).state, await decide()]).toMatchObject(["damaged", byKeyword]);

    cpSync(realModel as string, path, { recursive: true });
    const model = await embedder.load();
    const order: string[] = [];
    await Promise.all([
      model?.embedDocuments(["one", "two", "three"]).then(() => order.push("documents")),
      model?.embedQuery("a query").then(() => order.push("query")),
    ]);
    expect(order).toEqual(["query", "documents"]);
  },
);

it("follows each profile's own settings, and shares a model that two profiles name", async () => {
  const path = realModel ?? scratch();
  const profile = (model: object, lender?: Engine) => {
    const home = scratch({ "config.yaml": JSON.stringify({ talaria: { model } }) });
    const engine = new Engine(hermesProfile(home), lender);
    onTestFinished(() => engine.close());
    return engine;
  };
  const first = profile({ path });
  expect((await profile({ enabled: false }, first).context.embedder.status()).state).toBe("off");
  expect(await profile({ path }, first).context.embedder.load()).toBe(await first.context.embedder.load());

  const besideATypo = profile({ enabled: false }, profile({ pth: path }));
  await besideATypo.remember({ scope: "s", text: "The vault code is heliotrope" });
  expect(await besideATypo.recall({ scope: "s", prompt: "What is the vault code?" })).toHaveLength(1);
});

it.skipIf(!realModel)("gives exactly what the runtime gives for the whole file", { timeout: 120_000 }, async () => {
  const weights = join(realModel as string, "onnx/model_quantized.onnx");
  const row = (...values: bigint[]) => new Tensor("int64", values, [1, values.length]);
  const feeds = {
    input_ids: row(101n, 7592n, 30_521n, 102n),
    attention_mask: row(1n, 1n, 1n, 1n),
    token_type_ids: row(0n, 0n, 0n, 0n),
  };
  const lean = await (await openSession(weights)).run(feeds);
  const whole = await (await InferenceSession.create(readFileSync(weights))).run(feeds);
  expect(lean.last_hidden_state?.data).toHaveLength(4 * 384);
  expect(lean.last_hidden_state?.data).toEqual(whole.last_hidden_state?.data);
});

it.skipIf(!realModel)("closes at any moment of a load, and lets the process end", { timeout: 120_000 }, async () => {
  const source = `
    import { setTimeout as sleep } from "node:timers/promises";
    import { createEngine } from ${JSON.stringify(pathToFileURL(builtFile("main/index.js")))};
    const open = () => createEngine(${JSON.stringify({ home: scratch(), settings: { model: { path: realModel } } })});
    for (const waitMs of [0, 60, 150, 300, 500, 700]) {
      const engine = await open();
      const work = engine.context.embedder.load().then((model) => model?.embedDocuments(Array(50).fill("text")));
      await Promise.allSettled([work, sleep(waitMs).then(() => engine.close())]);
    }
    const engine = await open();
    console.log((await engine.context.embedder.status()).state);
    await engine.close();`;
  const script = join(scratch({ "close.mjs": source }), "close.mjs");
  expect(await promisify(execFile)(process.execPath, [script])).toEqual({ stdout: "ready\n", stderr: "" });
});
