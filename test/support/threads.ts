import { Session } from "node:inspector";
import { onTestFinished } from "vitest";

const FAULTS = {
  kill: "process.exit(1)",
  freeze: "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)",
};

export type Fault = keyof typeof FAULTS;

/** This process's worker threads, reached through the in-process inspector, which interrupts one wherever it is. */
export class Threads {
  readonly #session = new Session();
  /** The file that each thread runs, by its inspector session. */
  readonly #files = new Map<string, string>();

  constructor() {
    this.#session.connect();
    this.#session.on("NodeWorker.attachedToWorker", ({ params }) =>
      this.#files.set(params.sessionId, params.workerInfo.url),
    );
    this.#session.on("NodeWorker.detachedFromWorker", ({ params }) => this.#files.delete(params.sessionId));
    this.#session.post("NodeWorker.enable", { waitForDebuggerOnStart: false });
    onTestFinished(() => this.#session.disconnect());
  }

  running(kind: "pool" | "embedder"): string[] {
    const name = kind === "pool" ? "piscina" : "embed-worker";
    return [...this.#files].flatMap(([thread, file]) => (file.includes(name) ? [thread] : []));
  }

  strike(thread: string, fault: Fault): void {
    const message = JSON.stringify({ id: 1, method: "Runtime.evaluate", params: { expression: FAULTS[fault] } });
    this.#session.post("NodeWorker.sendMessageToWorker", { sessionId: thread, message });
  }
}
