import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { constants, setPriority } from "node:os";
import { TalariaError } from "../../common/errors.js";
import { fromBytes } from "../../common/path-order.js";
import { environment } from "../config.js";
import { type Job, Launcher } from "./launcher.js";

const MAX_IDLE_LAUNCHERS = 8;
const MAX_COMPLAINT_BYTES = 4096;
const STATUS_ERROR = 2;
const VARIABLES = ["HOME", "USERPROFILE", "SYSTEMROOT", "XDG_CONFIG_HOME", "RIPGREP_CONFIG_PATH"] as const;

export type RipgrepEnvironment = Partial<Record<(typeof VARIABLES)[number], string>>;

export interface RipgrepRun {
  args: string[];
  cwd: string;
  /** Ends rg, and rejects with the signal's reason. */
  signal: AbortSignal;
  /** Gets one character for each byte. Returns true once it has enough, which ends rg. */
  onOutput(bytes: string): boolean;
  onErrors?(bytes: string): void;
  /** Runs it at a low priority. Not for Windows, which has no index. */
  background?: boolean;
}

/** All that rg gets of the environment: what leads it to its config file and to git's global ignore file. */
export function ripgrepEnvironment(): RipgrepEnvironment {
  return Object.fromEntries(VARIABLES.flatMap((name) => (environment[name] ? [[name, environment[name]]] : [])));
}

function lowerPriority(pid: number): void {
  const niceness = constants.priority.PRIORITY_BELOW_NORMAL;
  try {
    setPriority(pid, niceness);
    // Linux may share the processor by session, and then heeds only the niceness of the session.
    if (process.platform === "linux") writeFileSync(`/proc/${pid}/autogroup`, `${niceness}`, { flag: "r+" });
  } catch {
    // It runs at the usual priority, or has already ended.
  }
}

/** Runs the bundled ripgrep. */
export class Ripgrep {
  #program: string | undefined;
  #idle: Launcher[] = [];
  #idleEnvironment = "";
  readonly #kills = new Set<() => void>();
  #closed = false;

  /** Resolves with rg's complaint if it met an error, such as a bad pattern or an unreadable file. */
  async run({ args, cwd, signal, onOutput, onErrors, background = false }: RipgrepRun): Promise<string | undefined> {
    this.#program ??= (await import("@vscode/ripgrep")).rgPath;
    const command = [this.#program, ...args];
    signal.throwIfAborted();
    if (this.#closed) throw new TalariaError("closed", "The engine is closed");
    return new Promise((resolve, reject) => {
      let errors = "";
      let wanted = true;
      const leave = (settle: () => void): void => {
        wanted = false;
        signal.removeEventListener("abort", abort);
        settle();
      };
      const stopEarly = (settle: () => void): void => {
        leave(settle);
        stop();
      };
      const abort = (): void => stopEarly(() => reject(signal.reason));
      const stop = this.#start(background, {
        command,
        cwd,
        onOutput(bytes) {
          if (wanted && onOutput(bytes)) stopEarly(() => resolve(undefined));
        },
        onErrors(bytes) {
          if (wanted) onErrors?.(bytes);
          errors += bytes.slice(0, MAX_COMPLAINT_BYTES - errors.length);
        },
        onEnd: (status) =>
          leave(() => {
            const complaint = fromBytes(errors).trim();
            if (this.#closed) reject(new TalariaError("closed", "The engine is closed"));
            else if (status !== undefined && status < STATUS_ERROR) resolve(undefined);
            else if (status === STATUS_ERROR) resolve(complaint || "ripgrep failed");
            else reject(new TalariaError("lost", `ripgrep ended before the search was done. ${complaint}`.trim()));
          }),
      });
      signal.addEventListener("abort", abort);
    });
  }

  close(): void {
    this.#closed = true;
    for (const kill of this.#kills) kill();
    this.#retireIdle();
  }

  /** Gives the function that stops the job. */
  #start(background: boolean, job: Job): () => void {
    const env = ripgrepEnvironment();
    return background || Launcher.suits(job.command) ? this.#launch(job, env, background) : this.#spawn(job, env);
  }

  #launch(job: Job, env: RipgrepEnvironment, background: boolean): () => void {
    const variables = JSON.stringify(env);
    if (variables !== this.#idleEnvironment) this.#retireIdle();
    this.#idleEnvironment = variables;
    this.#idle = this.#idle.filter(({ alive }) => alive);
    // A priority cannot be raised again, so background work has a launcher to itself.
    const launcher = (background ? undefined : this.#idle.pop()) ?? new Launcher(env);
    if (background) lowerPriority(launcher.pid);
    const kill = (): void => launcher.kill();
    this.#kills.add(kill);
    launcher.start({
      ...job,
      onEnd: (status) => {
        this.#kills.delete(kill);
        const isReusable = !background && variables === this.#idleEnvironment;
        if (isReusable && this.#idle.length < MAX_IDLE_LAUNCHERS) this.#idle.push(launcher);
        else launcher.kill();
        job.onEnd(status);
      },
    });
    return () => launcher.stop();
  }

  #spawn(
    { command: [program = "", ...args], cwd, onOutput, onErrors, onEnd }: Job,
    env: RipgrepEnvironment,
  ): () => void {
    const child = spawn(program, args, { cwd, env, stdio: ["ignore", "pipe", "pipe"], windowsHide: true });
    const kill = (): void => void child.kill("SIGKILL");
    child.on("error", (error) => onErrors(error.message));
    child.stdout.setEncoding("latin1").on("data", onOutput);
    child.stderr.setEncoding("latin1").on("data", onErrors);
    this.#kills.add(kill);
    child.on("close", (status) => {
      this.#kills.delete(kill);
      onEnd(status !== null && status >= 0 ? status : undefined);
    });
    return kill;
  }

  #retireIdle(): void {
    for (const launcher of this.#idle.splice(0)) launcher.kill();
  }
}
