import { systemCode, TalariaError } from "../../../common/errors.js";
import type { Config } from "../../config.js";
import type { Command, Ending, Running } from "../../runtime/shell/command.js";
import { type KeptOutput, OutputWindow } from "./output-window.js";
import { ShellPool } from "./shell-pool.js";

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
}

type Stop = "timeout" | "cancelled";

export interface Execution extends Ending {
  output: KeptOutput;
  /** Why the command was killed, if it was. */
  stopped?: Stop;
}

/** Runs jobs in warm shells, within their time and output limits. */
export class Executor {
  readonly pool = new ShellPool();
  readonly #running = new Set<Promise<Execution>>();
  readonly #stoppers = new Set<() => void>();
  #closed = false;

  constructor(private readonly config: Config) {}

  async execute(job: Job, signal?: AbortSignal): Promise<Execution> {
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

  async close(): Promise<void> {
    this.#closed = true;
    for (const stop of this.#stoppers) stop();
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
      const ending = await this.#supervise(running, job.timeoutMs, signal);
      if (ending.stopped) shell.bash.retire();
      return { ...ending, output: window.finish() };
    } finally {
      this.pool.giveBack(owner, shell, settings);
    }
  }

  async #supervise(running: Running, timeoutMs: number, signal?: AbortSignal): Promise<Omit<Execution, "output">> {
    let stop: (reason: Stop) => void;
    const stopAsked = new Promise<Stop>((resolve) => (stop = resolve));
    const cancel = (): void => stop("cancelled");
    const timer = setTimeout(() => stop("timeout"), timeoutMs);
    signal?.addEventListener("abort", cancel);
    this.#stoppers.add(cancel);
    if (signal?.aborted || this.#closed) cancel();
    try {
      const first = await Promise.race([running.ended, stopAsked]);
      if (typeof first !== "string") return first;
      await running.kill();
      return { exitCode: first === "timeout" ? 124 : 130, stopped: first };
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", cancel);
      this.#stoppers.delete(cancel);
    }
  }
}
