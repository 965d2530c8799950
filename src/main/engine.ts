import type { BatchOptions, Call, Verdict } from "../common/batch.js";
import type { CallOptions } from "../common/call.js";
import { type Failure, fromFailure, TalariaError, toFailure } from "../common/errors.js";
import type { RecallArgs, Recalled, RememberArgs } from "../common/memory.js";
import type { ReadArgs, ReadPage, ReadResult } from "../common/read.js";
import type { SearchArgs, SearchResult } from "../common/search.js";
import type { ShellArgs, ShellOutcome, ShellResult } from "../common/shell.js";
import type { SelectArgs, Selection } from "../common/slim.js";
import { Config, type ConfigOptions } from "./config.js";
import type { Lane, LaneContext } from "./lanes/context.js";
import { MemoryLane } from "./lanes/memory/memory-lane.js";
import { ReadLane, toReadResult } from "./lanes/read/read-lane.js";
import { RulesLane } from "./lanes/rules/rules-lane.js";
import { SearchLane } from "./lanes/search/search-lane.js";
import { ShellLane, toShellResult } from "./lanes/shell/shell-lane.js";
import { SlimLane } from "./lanes/slim/slim-lane.js";
import { TaskLane } from "./lanes/task/task-lane.js";
import { TraceLane } from "./lanes/trace/trace-lane.js";
import { Embedder } from "./runtime/embedder.js";
import { Pool } from "./runtime/pool.js";
import { type Outcome, Scheduler } from "./scheduler/scheduler.js";
import { Store } from "./store/store.js";

export type BatchResult = ReadResult | SearchResult | ShellResult | { error: Failure };

export interface Lanes {
  read: ReadLane;
  search: SearchLane;
  shell: ShellLane;
  slim: SlimLane;
  memory: MemoryLane;
  rules: RulesLane;
  task: TaskLane;
  trace: TraceLane;
}

function toBatchResult(call: Call | undefined, outcome: Outcome): BatchResult {
  if ("error" in outcome) return outcome;
  if (call?.tool === "read") return toReadResult(outcome as ReadPage);
  if (call?.tool === "shell") return toShellResult(outcome as ShellOutcome);
  return outcome as SearchResult;
}

/** A spread would drop what the caller's object inherits, such as the `signal` of an AbortController. */
function plain(options: BatchOptions | undefined): BatchOptions {
  const { signal, session, since, deadlineMs } = options ?? {};
  return { signal, session, since, deadlineMs };
}

/** One profile's lanes, store and scheduler. */
export class Engine {
  readonly context: LaneContext;
  readonly lanes: Lanes;
  readonly scheduler: Scheduler;
  #closing: Promise<void> | undefined;

  /** An engine with a `lender` uses that engine's threads, and its model if both name it, and leaves closing them to it. */
  constructor(
    options: ConfigOptions,
    private readonly lender?: Engine,
  ) {
    const config = new Config(options);
    const pool = lender?.context.pool ?? new Pool();
    const embedder = new Embedder(config, lender?.context.embedder);
    const context = { config, pool, embedder, store: new Store(config.home) };
    this.context = context;
    this.lanes = {
      read: new ReadLane(context),
      search: new SearchLane(context),
      shell: new ShellLane(context),
      slim: new SlimLane(context),
      memory: new MemoryLane(context),
      rules: new RulesLane(context),
      task: new TaskLane(context),
      trace: new TraceLane(context),
    };
    this.scheduler = new Scheduler(this.lanes, config);
  }

  read(args: ReadArgs, options?: CallOptions): Promise<ReadResult> {
    return this.#call(async () => toReadResult(await this.scheduler.read(args, plain(options))));
  }

  search(args: SearchArgs, options?: CallOptions): Promise<SearchResult> {
    return this.#call(() => this.scheduler.search(args, plain(options)));
  }

  shell(args: ShellArgs, options?: CallOptions): Promise<ShellResult> {
    return this.#call(async () => toShellResult(await this.scheduler.shell(args, plain(options))));
  }

  batch(calls: Call[], options?: BatchOptions): Promise<BatchResult[]> {
    return this.#call(async () => {
      const outcomes = await this.scheduler.batch(calls, plain(options));
      return outcomes.map((outcome, position) => toBatchResult(calls[position], outcome));
    });
  }

  classify(command: string): Promise<Verdict> {
    return this.#call(() => this.scheduler.classify(command));
  }

  selectTools(args: SelectArgs): Promise<Selection> {
    return this.#call(() => this.lanes.slim.select(args));
  }

  remember(args: RememberArgs): Promise<{ id: string }> {
    return this.#call(() => this.lanes.memory.remember(args));
  }

  recall(args: RecallArgs): Promise<Recalled[]> {
    return this.#call(() => this.lanes.memory.recall(args));
  }

  /** Resolves when background work (model load, embedding, indexing) is done. */
  async settled(): Promise<void> {
    await this.context.embedder.settled();
    await Promise.all(this.#allLanes().map((lane) => lane.settled?.()));
  }

  close(): Promise<void> {
    this.#closing ??= this.#closeAll();
    return this.#closing;
  }

  async #closeAll(): Promise<void> {
    await Promise.allSettled(this.#allLanes().map((lane) => lane.close?.()));
    await Promise.all([this.context.embedder.close(), this.lender ? undefined : this.context.pool.close()]);
    this.context.store.close();
  }

  #allLanes(): Lane[] {
    return Object.values(this.lanes);
  }

  /** Gives every rejection a stable code. */
  async #call<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.#closing) throw new TalariaError("closed", "The engine is closed");
    try {
      return await work();
    } catch (error) {
      throw error instanceof TalariaError ? error : Object.assign(fromFailure(toFailure(error)), { cause: error });
    }
  }
}
