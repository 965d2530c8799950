import { EventEmitter } from "node:events";
import { createRequire } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";
import type { Worker } from "node:worker_threads";
import type { Piscina } from "piscina";
import { fromFailure, TalariaError, toFailure } from "../../common/errors.js";
import { builtFile } from "../../common/package.js";
import type { TaskReply, TaskRequest, Transfer } from "../../common/task.js";
import { within } from "../../common/within.js";
import type { TaskGroups } from "../../workers/pool-worker.js";
import { START_WAIT_MS, WORK_WAIT_MS } from "./thread-end.js";

export const WORKER_COUNT = 4;
const MAX_WAITING_TASKS = 4096;
const DEFAULT_DEADLINE_MS = 60_000;
const START_CHECK_MS = 2;

/** `urgent` holds up a tool call, `scoring` holds up a model request, and nobody waits for `background`. */
export type Priority = "urgent" | "scoring" | "background";

// A task starts only while fewer workers than this are on work that is not urgent, so one is always left for reads.
const SLOW_WORK_LIMIT = { scoring: WORKER_COUNT - 1, background: WORKER_COUNT - 2 };

export interface TaskOptions {
  priority?: Priority;
  transfer?: ArrayBuffer[];
  /** Past this the worker counts as stuck, and is replaced. */
  deadlineMs?: number;
}

type InputOf<Task> = Task extends (input: infer Input) => unknown ? Input : never;
type Unwrapped<Result> = Result extends Transfer<infer Value> ? Value : Result;
type OutputOf<Task> = Task extends (input: never) => infer Result ? Unwrapped<Awaited<Result>> : never;

/** The four stateless workers. A task is an export of `workers/<group>/tasks.ts`. */
export class Pool {
  /** How many tasks of each name the workers have answered. */
  readonly answered: Record<string, number> = {};
  #piscina: Piscina<TaskRequest, TaskReply> | undefined;
  readonly #started = new WeakSet<Worker>();
  #minWorkers = 1;
  #closed = false;
  #slowRunning = 0;
  readonly #waiting = { scoring: [] as (() => void)[], background: [] as (() => void)[] };

  /** Starts the workers ahead of the first task. Without this they start as tasks need them, which suits one command. */
  start(): Piscina<TaskRequest, TaskReply> {
    this.#minWorkers = WORKER_COUNT;
    return this.#open();
  }

  async run<Group extends keyof TaskGroups, Name extends keyof TaskGroups[Group] & string>(
    group: Group,
    name: Name,
    input: InputOf<TaskGroups[Group][Name]>,
    options: TaskOptions = {},
  ): Promise<OutputOf<TaskGroups[Group][Name]>> {
    const { priority = "urgent" } = options;
    if (priority !== "urgent") await this.#takeSlowSlot(priority);
    try {
      const reply = await this.#send({ group, name, input }, options);
      this.answered[name] = (this.answered[name] ?? 0) + 1;
      if ("failure" in reply) throw fromFailure(reply.failure);
      return reply.value as OutputOf<TaskGroups[Group][Name]>;
    } finally {
      if (priority !== "urgent") this.#releaseSlowSlot();
    }
  }

  async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    if (this.#piscina) await this.#end(this.#piscina);
  }

  /** Resolves when no worker is still starting. */
  async started(piscina = this.#piscina): Promise<void> {
    const isStarting = (thread: Worker): boolean => !this.#started.has(thread);
    // Idle workers keep no process alive, but this timer does.
    while (piscina?.threads.some(isStarting)) await sleep(START_CHECK_MS);
  }

  async #end(piscina: Piscina<TaskRequest, TaskReply>): Promise<void> {
    await within(START_WAIT_MS, this.started(piscina));
    await piscina.close({ force: true });
  }

  #open(): Piscina<TaskRequest, TaskReply> {
    if (this.#closed) throw new TalariaError("closed", "The engine is closed");
    if (this.#piscina) return this.#piscina;
    const library: { Piscina: typeof Piscina } = createRequire(import.meta.url)("piscina");
    const piscina = new library.Piscina<TaskRequest, TaskReply>({
      filename: builtFile("bundles/pool-worker.cjs"),
      name: "runTask",
      minThreads: this.#minWorkers,
      maxThreads: WORKER_COUNT,
      idleTimeout: Number.POSITIVE_INFINITY,
      closeTimeout: WORK_WAIT_MS,
      maxQueue: MAX_WAITING_TASKS,
      atomics: "async",
      recordTiming: false,
      execArgv: [],
      resourceLimits: { maxYoungGenerationSizeMb: 4 },
    });
    // A worker that dies between tasks is replaced, and has no caller to tell.
    piscina.on("error", () => undefined);
    piscina.on("message", (threadId: number) => {
      for (const thread of piscina.threads) if (thread.threadId === threadId) this.#started.add(thread);
    });
    piscina.on("workerDestroy", () => setImmediate(() => this.#dropIfShort(piscina)));
    this.#piscina = piscina;
    return piscina;
  }

  /** Once a worker dies while starting, Piscina replaces no more. The next task then gets a new pool. */
  #dropIfShort(piscina: Piscina<TaskRequest, TaskReply>): void {
    if (this.#closed || piscina !== this.#piscina || piscina.threads.length >= piscina.minThreads) return;
    this.#piscina = undefined;
    void this.#end(piscina);
  }

  async #send(request: TaskRequest, { transfer, deadlineMs = DEFAULT_DEADLINE_MS }: TaskOptions): Promise<TaskReply> {
    const piscina = this.#open();
    if (piscina.queueSize >= MAX_WAITING_TASKS) throw tooManyTasks();
    // Piscina takes an emitter as a signal, and one costs far less to make than an AbortController.
    const stuck = new EventEmitter();
    let isLate = false;
    const timer = setTimeout(() => {
      isLate = true;
      stuck.emit("abort");
    }, deadlineMs);
    try {
      return await piscina.run(request, { transferList: transfer as never, signal: stuck });
    } catch (error) {
      if (this.#closed) throw new TalariaError("closed", "The engine is closed");
      if (isLate) throw new TalariaError("deadline", `${request.name} took over ${deadlineMs} ms`);
      throw new TalariaError("lost", `The worker failed: ${toFailure(error).message}`, { cause: error });
    } finally {
      clearTimeout(timer);
    }
  }

  async #takeSlowSlot(priority: "scoring" | "background"): Promise<void> {
    const queue = this.#waiting[priority];
    if (queue.length >= MAX_WAITING_TASKS) throw tooManyTasks();
    if (this.#slowRunning < SLOW_WORK_LIMIT[priority]) this.#slowRunning++;
    else await new Promise<void>((resolve) => queue.push(resolve));
  }

  #releaseSlowSlot(): void {
    const { scoring, background } = this.#waiting;
    const next = scoring.shift() ?? (this.#slowRunning <= SLOW_WORK_LIMIT.background ? background.shift() : undefined);
    if (next) next();
    else this.#slowRunning--;
  }
}

function tooManyTasks(): TalariaError {
  return new TalariaError("busy", `Over ${MAX_WAITING_TASKS} tasks are waiting for a worker`);
}
