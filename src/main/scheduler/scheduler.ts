import * as v from "valibot";
import { type BatchOptions, type Call, MAX_BATCH_CALLS, type Verdict } from "../../common/batch.js";
import type { CallOptions } from "../../common/call.js";
import { type Failed, fromFailure, TalariaError, toFailure } from "../../common/errors.js";
import type { ReadArgs, ReadPage } from "../../common/read.js";
import type { SearchArgs, SearchResult } from "../../common/search.js";
import type { ShellArgs, ShellOutcome, ShellView } from "../../common/shell.js";
import { MAX_TIMER_MS } from "../../common/time.js";
import { validate, wholeNumber } from "../../common/validate.js";
import type { Config } from "../config.js";
import { WORKER_COUNT } from "../runtime/pool.js";
import { type Admission, Admitter } from "./admission.js";
import { classify } from "./classifier/classify.js";
import { inOrder, Line, type Manner } from "./order.js";
import { ReadGroup } from "./read-group.js";
import { type ExtraVariables, withPrivateIndex } from "./repository.js";
import { Slots } from "./slots.js";
import { latch, stoppedBy, withDeadline } from "./waiting.js";

const SCRIPT_TIMEOUT_MS = 5000;
const SCRIPT_OUTPUT_BYTES = 1024 * 1024;

export type Outcome = ReadPage | SearchResult | ShellOutcome | Failed;

/** An admitted command keeps the `cwd` in which it was admitted. */
type Plan = Admission & { cwd?: string };

interface ScriptJob extends Omit<ShellView, "definitions"> {
  bash: string;
  session: string;
  command: string;
  keepsState: false;
  timeoutMs: number;
  headBytes: number;
  tailBytes: number;
}

export interface ToolLanes {
  read: { readPages(requests: ReadArgs[], options?: CallOptions): Promise<(ReadPage | Failed)[]> };
  search: { search(args: SearchArgs, options?: CallOptions): Promise<SearchResult> };
  shell: {
    run(args: ShellArgs, options: CallOptions & { readOnly?: boolean; env?: ExtraVariables }): Promise<ShellOutcome>;
    execute(job: ScriptJob): Promise<{ exitCode: number; output: { head: Uint8Array; omittedBytes: number } }>;
    inspect(args: ShellArgs): ShellView;
    moveTo(session: string, cwd: string): void;
  };
}

const batchSchema = v.object({
  calls: v.pipe(
    v.array(v.unknown()),
    v.check(({ length }) => length >= 1 && length <= MAX_BATCH_CALLS, `a batch holds 1 to ${MAX_BATCH_CALLS} calls`),
  ),
  deadlineMs: v.optional(wholeNumber(1, MAX_TIMER_MS)),
});
const callSchema = v.object({ tool: v.picklist(["read", "search", "shell"]), args: v.object({}) });
const commandSchema = v.object({ command: v.string() });

/** Puts calls in order, lets those that only read overlap, and shares the lanes fairly among sessions. */
export class Scheduler {
  readonly #reads = new Slots(WORKER_COUNT, WORKER_COUNT);
  readonly #searches = new Slots(16, 8);
  readonly #readOnlyCommands = new Slots(4 * MAX_BATCH_CALLS, MAX_BATCH_CALLS);
  /** The commands of each shell session that has any. */
  readonly #lines = new Map<string, Line>();
  readonly admitter = new Admitter((script, view) => this.#runScript(script, view));

  constructor(
    private readonly lanes: ToolLanes,
    private readonly config: Config,
  ) {}

  async read(args: ReadArgs, options: CallOptions = {}): Promise<ReadPage> {
    const [page] = (await this.#readPages([args], options)) as [ReadPage | Failed];
    if ("error" in page) throw fromFailure(page.error);
    return page;
  }

  search(args: SearchArgs, options: CallOptions = {}): Promise<SearchResult> {
    return this.searching(options, () => this.lanes.search.search(args, options));
  }

  /** Runs any work of the search lane in its session's turn. */
  searching<Result>(options: CallOptions, work: () => Promise<Result>): Promise<Result> {
    return this.#searches.run(options, work);
  }

  shell(args: ShellArgs, options: CallOptions = {}): Promise<ShellOutcome> {
    return this.#shell(args, options);
  }

  /** Runs a command for a caller that keeps its own order. `readOnly` comes from the command's admission. */
  command<Result>(
    options: CallOptions & Pick<Admission, "readOnly">,
    work: (variables: ExtraVariables) => Promise<Result>,
  ): Promise<Result> {
    const { readOnly } = options;
    return readOnly ? this.#readOnlyCommands.run(options, () => withPrivateIndex(readOnly, work)) : work({});
  }

  async batch(calls: Call[], { deadlineMs, ...options }: BatchOptions = {}): Promise<Outcome[]> {
    validate(batchSchema, { calls, deadlineMs });
    return withDeadline(options.signal, deadlineMs, async (signal) => {
      const ended = await Promise.all(this.#start(calls, { ...options, signal }));
      // A lane sees only that it was stopped, and not why.
      return ended.map((outcome) =>
        "error" in outcome && outcome.error.code === "cancelled" && signal?.aborted
          ? { error: toFailure(stoppedBy(signal)) }
          : outcome,
      );
    });
  }

  async classify(command: string): Promise<Verdict> {
    return classify(validate(commandSchema, { command }).command);
  }

  #start(calls: Call[], options: CallOptions): Promise<Outcome>[] {
    const line = new Line();
    const reads = new ReadGroup((requests) => this.#readPages(requests, options));
    const plan = { manner: (this.config.isOn("parallel") ? "overlaps" : "alone") as Manner };
    // Only a command can be a barrier, so without one no call has another to wait for.
    const unordered = plan.manner === "overlaps" && !calls.some((call) => call?.tool === "shell");
    const inLine = (work: () => Promise<Outcome>) =>
      unordered ? work() : inOrder([line], options.signal, () => plan, work);
    /** For each call, the manner that it turns out to have, if it is a command. */
    const manners: Promise<Manner>[] = [];

    const start = async (call: Call, position: number): Promise<Outcome> => {
      validate(callSchema, call);
      if (call.tool === "search") return inLine(() => this.search(call.args, { ...options, since: line.since }));
      if (call.tool === "read") {
        return inLine(async () => {
          // Reads that have no barrier between them leave together, so each waits to learn where the next one is.
          if (plan.manner !== "alone") {
            for (const manner of manners.slice(position)) if (manner && (await manner) !== "overlaps") break;
          }
          return reads.read(call.args);
        });
      }
      const [manner, decided] = latch<Manner>();
      manners[position] = manner;
      return this.#shell(call.args, options, { line, decided }).finally(() => decided("overlaps"));
    };
    return Array.from(calls, (call, position) => start(call, position).catch((error) => ({ error: toFailure(error) })));
  }

  #readPages(requests: ReadArgs[], options: CallOptions): Promise<(ReadPage | Failed)[]> {
    return this.#reads.run(options, () => this.lanes.read.readPages(requests, options));
  }

  async #shell(
    args: ShellArgs,
    options: CallOptions,
    batch?: { line: Line; decided(manner: Manner): void },
  ): Promise<ShellOutcome> {
    const session = args?.session;
    const line = this.#lines.get(session) ?? new Line();
    this.#lines.set(session, line);
    const calledAt = performance.now();
    const decide = async (): Promise<Plan> => {
      const lone = !batch && line.length === 1;
      const plan = await this.#plan(args, lone ? undefined : Math.max(line.since, batch?.line.since ?? calledAt));
      batch?.decided(plan.manner);
      return plan;
    };
    try {
      return await inOrder(batch ? [batch.line, line] : [line], options.signal, decide, ({ readOnly, cwd }) =>
        this.command({ ...options, session, readOnly }, (env) =>
          this.lanes.shell.run(cwd ? { ...args, cwd } : args, { ...options, ...(readOnly && { readOnly: true, env }) }),
        ),
      );
    } finally {
      if (line.length === 0) this.#lines.delete(session);
    }
  }

  async #plan(args: ShellArgs, since: number | undefined): Promise<Plan> {
    const { shell } = this.lanes;
    let view: ShellView | undefined;
    const inspect = (): ShellView => {
      view = shell.inspect(args);
      return view;
    };
    // A terminal brings out pagers.
    if (args?.tty || !this.config.isOn("parallel")) return { manner: "alone" };
    const admission = await this.admitter.admit(args?.command, inspect, since);
    if (!admission.readOnly || !view) return admission;
    // A `cwd` argument moves the session even though the command writes nothing back, and it does so in order.
    if (args.cwd !== undefined) shell.moveTo(args.session, view.cwd);
    return { ...admission, cwd: view.cwd };
  }

  async #runScript(command: string, { cwd, variables }: ShellView): Promise<string> {
    const limits = { timeoutMs: SCRIPT_TIMEOUT_MS, headBytes: SCRIPT_OUTPUT_BYTES, tailBytes: 0 };
    const job = { ...limits, session: "", command, cwd, variables, bash: "bash", keepsState: false as const };
    const { exitCode, output } = await this.lanes.shell.execute(job);
    if (exitCode !== 0 || output.omittedBytes > 0) throw new TalariaError("io_error", "git could not be asked");
    return Buffer.from(output.head).toString();
  }
}
