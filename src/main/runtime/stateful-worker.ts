import { Worker } from "node:worker_threads";
import { type Remote, wrap } from "comlink";
import { comlinkEndpoint } from "../../common/comlink-endpoint.js";
import { TalariaError, toFailure } from "../../common/errors.js";
import { within } from "../../common/within.js";
import { START_WAIT_MS } from "./thread-end.js";

/** A worker behind Comlink, which by itself would leave calls to a dead or stuck worker pending for ever. */
export class StatefulWorker<Api> {
  readonly #worker: Worker;
  readonly #remote: Remote<Api>;
  readonly #pending = new Set<(error: TalariaError) => void>();
  readonly #exited: Promise<void>;
  /** Resolves when the worker has answered every call so far. */
  #atRest: Promise<void> = Promise.resolve();
  #ended: TalariaError | undefined;

  constructor(file: string) {
    // The sidecar's stdout is the wire, so whatever a library prints must not reach it.
    this.#worker = new Worker(file, { execArgv: [], stdout: true, resourceLimits: { maxYoungGenerationSizeMb: 4 } });
    this.#worker.on("error", (error) => this.#end("lost", `The worker failed: ${toFailure(error).message}`));
    this.#exited = new Promise((resolve) => {
      this.#worker.on("exit", (code) => resolve(this.#refuse("lost", `The worker exited with code ${code}`)));
    });
    this.#remote = wrap<Api>(comlinkEndpoint(this.#worker));
    // Only a pending call, through its timer, keeps the process alive.
    this.#worker.unref();
  }

  get isAlive(): boolean {
    return this.#ended === undefined;
  }

  /** A call that outlasts its deadline ends the worker. */
  call<Result>(work: (remote: Remote<Api>) => Promise<Result>, deadlineMs: number): Promise<Result> {
    if (this.#ended) return Promise.reject(this.#ended);
    const timer = setTimeout(() => this.#end("deadline", `The worker took over ${deadlineMs} ms`), deadlineMs);
    let fail: (error: TalariaError) => void;
    return new Promise<Result>((resolve, reject) => {
      fail = reject;
      this.#pending.add(fail);
      const running = work(this.#remote).then(resolve, reject);
      this.#atRest = this.#atRest.then(() => running);
    }).finally(() => {
      clearTimeout(timer);
      this.#pending.delete(fail);
    });
  }

  async close(): Promise<void> {
    this.#refuse("closed", "The worker is closed");
    await within(START_WAIT_MS, Promise.race([this.#atRest, this.#exited]));
    await this.#worker.terminate();
  }

  #end(code: "lost" | "deadline", message: string): void {
    this.#refuse(code, message);
    void this.#worker.terminate();
  }

  #refuse(code: "lost" | "deadline" | "closed", message: string): void {
    this.#ended ??= new TalariaError(code, message);
    for (const fail of this.#pending) fail(this.#ended);
  }
}
