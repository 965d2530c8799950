import { EventEmitter, once } from "node:events";
import { Session } from "node:inspector";
import { join } from "node:path";
import { BroadcastChannel } from "node:worker_threads";
import { onTestFinished, vi } from "vitest";
import { scratch } from "./scratch.js";

const FAULTS = {
  kill: "process.exit(1)",
  freeze: "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)",
};
const KINDS = {
  pool: { file: "piscina", atWork: /\bat runTask\b/ },
  embedder: { file: "embed-worker", atWork: /wasm:|onnxruntime|tokenizers|encoder\.js/ },
};
const CHANNEL = "talaria-test-faults";

export type Fault = keyof typeof FAULTS;
export type Kind = keyof typeof KINDS;

/** Has each new thread exit as it starts, until the result is called. Ending one from outside then may abort Node. */
export function failNewThreads(): () => void {
  vi.stubEnv("NODE_OPTIONS", `--require=${join(scratch({ "exit.cjs": "process.exit(1)" }), "exit.cjs")}`);
  const mend = () => void vi.unstubAllEnvs();
  onTestFinished(mend);
  return mend;
}

/** This process's worker threads, reached through the in-process inspector, which interrupts one wherever it is. */
export class Threads {
  readonly #session = new Session();
  /** The file that each thread runs, by its inspector session. */
  readonly #files = new Map<string, string>();
  /** Says of each attempt on a thread whether it landed. */
  readonly #attempts = new EventEmitter();

  constructor() {
    const landings = new BroadcastChannel(CHANNEL);
    landings.onmessage = (event) => this.#attempts.emit((event as MessageEvent).data, true);
    this.#session.connect();
    this.#session.on("NodeWorker.attachedToWorker", ({ params }) =>
      this.#files.set(params.sessionId, params.workerInfo.url),
    );
    this.#session.on("NodeWorker.detachedFromWorker", ({ params }) => {
      this.#files.delete(params.sessionId);
      // Word of a landing comes by another way, and may be just behind.
      setTimeout(() => this.#attempts.emit(params.sessionId, false), 100);
    });
    this.#session.on("NodeWorker.receivedMessageFromWorker", ({ params }) => {
      if (params.message.includes('"value":"idle"')) this.#attempts.emit(params.sessionId, false);
    });
    this.#session.post("NodeWorker.enable", { waitForDebuggerOnStart: false });
    onTestFinished(() => {
      this.#session.disconnect();
      landings.close();
    });
  }

  running(kind: Kind): string[] {
    return [...this.#files].flatMap(([thread, file]) => (file.includes(KINDS[kind].file) ? [thread] : []));
  }

  strike(thread: string, fault: Fault): void {
    this.#evaluate(thread, FAULTS[fault]);
  }

  /** Strikes only if the interrupt finds the thread's own work on its stack, and says whether it did. */
  async strikeAtWork(kind: Kind, thread: string, fault: Fault): Promise<boolean> {
    const answer = once(this.#attempts, thread);
    const announce = `new BroadcastChannel("${CHANNEL}").postMessage("${thread}")`;
    const stack = "(Error.stackTraceLimit = 100, new Error().stack)";
    this.#evaluate(thread, `${KINDS[kind].atWork}.test(${stack}) ? (${announce}, ${FAULTS[fault]}) : "idle"`);
    return (await answer)[0];
  }

  #evaluate(thread: string, expression: string): void {
    const message = JSON.stringify({ id: 1, method: "Runtime.evaluate", params: { expression } });
    this.#session.post("NodeWorker.sendMessageToWorker", { sessionId: thread, message });
  }
}
