import { systemCode, TalariaError } from "../../../common/errors.js";
import type { Config } from "../../config.js";
import type { Command, Ending, Released, Running } from "../../runtime/shell/command.js";
import { type KeptOutput, OutputWindow } from "./output-window.js";
import { ShellPool } from "./shell-pool.js";

export const MAX_COMMAND_CHARACTERS = 1024 * 1024;
const MAX_RUNNING = 256;

/** A command with all of its state. */
export interface Job extends Omit<Command, "onOutput"> {
  session: string;
  bash: string;
  tty?: boolean;
  timeoutMs: number;
  /** How much to keep of the start and of the end of the output. */
  headBytes: number;
  tailBytes: number;
  /** The name by which `release` finds it. */
  ticket?: string;
}

type Stop = "timeout" | "cancelled";

interface Outcome extends Ending {
  /** Why the command was killed, if it was. */
  stopped?: Stop;
  /** Present if it was released. It runs on, and `exitCode` means nothing. */
  released?: Omit<Released, "exitCode">;
}

export interface Execution extends Outcome {
  output: KeptOutput;
}

const STOPPED_CODES = { timeout: 124, cancelled: 130 };

/** Runs jobs in warm shells, within their time and output limits. */
export class Executor {
  readonly pool = new ShellPool();
  readonly #running = new Set<Promise<Execution>>();
  readonly #supervised = new Set<{ ticket: string | undefined; cancel(): void; release(): void }>();
  readonly #released = new Map<string | undefined, Released>();
  #closed = false;

  constructor(private readonly config: Config) {}

  async execute(job: Job, signal?: AbortSignal): Promise<Execution> {
    this.config.requireOn("shell");
    if (job.command.length > MAX_COMMAND_CHARACTERS || job.command.includes("\0")) {
      throw new TalariaError("declined", "The command is too long, or holds a NUL character");
    }
    if (this.#running.size >= MAX_RUNNING) throw new TalariaError("busy", `${MAX_RUNNING} commands are running`);
    // A shell that was killed while idle may be found out only now.
    const execution = this.#attempt(job, signal).catch((error: unknown) => {
      if (systemCode(error) !== "declined") throw error;
      return this.#attempt(job, signal);
    });
    this.#running.add(execution);
    try {
      return await execution;
    } finally {
      this.#running.delete(execution);
    }
  }

  /** Ends the wait for a job that is under way, and with it its time limit. `exitCodeOf` must follow. */
  release(ticket: string): void {
    for (const job of this.#supervised) if (job.ticket === ticket) job.release();
  }

  async exitCodeOf(ticket: string): Promise<number> {
    const released = this.#released.get(ticket);
    if (!released) throw new TalariaError("lost", "The engine no longer has the command");
    this.#released.delete(ticket);
    return released.exitCode();
  }

  async close(): Promise<void> {
    this.#closed = true;
    for (const { cancel } of this.#supervised) cancel();
    await Promise.allSettled(this.#running);
    await this.pool.close();
  }

  async #attempt(job: Job, signal: AbortSignal | undefined): Promise<Execution> {
    const settings = this.config.settings.shell;
    const owner = `${job.bash}\0${job.session}`;
    const shell = await this.pool.take(owner, job.bash, job.variables);
    try {
      if (this.#closed) throw new TalariaError("closed", "The engine is closed");
      if (signal?.aborted) throw new TalariaError("cancelled", "The command was cancelled before it began");
      const window = new OutputWindow(job.headBytes, job.tailBytes);
      const command = { ...job, onOutput: (chunk: Buffer) => window.add(chunk) };
      const running = job.tty ? await shell.runInTerminal(command) : shell.run(command);
      return { ...(await this.#supervise(running, job, signal)), output: window.finish() };
    } finally {
      this.pool.giveBack(owner, shell, settings);
    }
  }

  async #supervise(running: Running, { timeoutMs, ticket }: Job, signal?: AbortSignal): Promise<Outcome> {
    let cutShort: (why: Stop | Outcome) => void;
    const interruption = new Promise<Stop | Outcome>((resolve) => (cutShort = resolve));
    const cancel = (): void => cutShort("cancelled");
    const release = (): void => {
      const released = running.release?.();
      if (!released) return;
      this.#released.set(ticket, released);
      cutShort({ exitCode: 0, released: { pid: released.pid, outputPipe: released.outputPipe } });
    };
    const job = { ticket, cancel, release };
    const timer = setTimeout(() => cutShort("timeout"), timeoutMs);
    signal?.addEventListener("abort", cancel);
    this.#supervised.add(job);
    if (signal?.aborted || this.#closed) cancel();
    const first = await Promise.race([running.ended, interruption]).finally(() => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", cancel);
      this.#supervised.delete(job);
    });
    if (typeof first !== "string") return first;
    return (await running.kill()) ? { exitCode: STOPPED_CODES[first], stopped: first } : running.ended;
  }
}
