import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import type { Socket } from "node:net";
import type { Readable } from "node:stream";
import { TalariaError } from "../../common/errors.js";

const STATUS_DIGITS = 3;
const STOP_GRACE_MS = 500;
// bash reads a script from a pipe one byte at a time, so past this length a plain spawn is quicker.
const MAX_BASH_SCRIPT_CHARS = 4096;

/**
 * Descriptor 3 ends when the engine dies, and the watcher then kills the shell and its program, which may be stopped or
 * have long to go. With a trap, a TERM to the group ends the program and spares the shell.
 */
const SET_UP = "trap '' TERM; { read _ <&3; kill -KILL 0; } >/dev/null 2>&1 & exec 3<&-; trap : TERM\n";

export interface Job {
  command: string[];
  cwd: string;
  /** Both get one character for each byte. */
  onOutput(bytes: string): void;
  onErrors(bytes: string): void;
  /** The exit status, or undefined if the process was lost. */
  onEnd(status: number | undefined): void;
}

function quote(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}

/**
 * A small shell that starts one program at a time. A fork costs in proportion to the parent's memory and blocks
 * Node's event loop, so this takes a fraction of the time of a spawn from Node.
 */
export class Launcher {
  static #dash: boolean | undefined;
  readonly #shell: ChildProcessWithoutNullStreams;
  readonly #mark = randomUUID();
  #job: Job | undefined;
  #openStreams = 0;
  #grace: NodeJS.Timeout | undefined;
  alive = true;

  static suits(command: string[]): boolean {
    if (process.platform === "win32") return false;
    Launcher.#dash ??= existsSync("/bin/dash");
    return Launcher.#dash || command.join().length <= MAX_BASH_SCRIPT_CHARS;
  }

  constructor(env: NodeJS.ProcessEnv) {
    this.#shell = spawn(Launcher.#dash ? "/bin/dash" : "/bin/sh", [], {
      env,
      cwd: "/",
      detached: true,
      stdio: ["pipe", "pipe", "pipe", "pipe"],
    });
    // A failed spawn has no pid, and may have no streams.
    this.#shell.on("error", () => undefined).on("exit", () => this.kill());
    if (!this.#shell.pid) throw new TalariaError("io_error", "The system would not start another process");
    const { stdin, stdout, stderr } = this.#shell;
    for (const stream of this.#shell.stdio) stream?.on("error", () => this.kill());
    this.#follow(stdout, (bytes) => this.#job?.onOutput(bytes));
    this.#follow(stderr, (bytes) => this.#job?.onErrors(bytes));
    for (const handle of [this.#shell, ...this.#shell.stdio]) (handle as Socket).unref();
    stdin.write(SET_UP);
  }

  /** Also that of its session. */
  get pid(): number {
    return this.#shell.pid as number;
  }

  start(job: Job): void {
    this.#job = job;
    this.#openStreams = 2;
    const end = `printf '\\001${this.#mark}%0${STATUS_DIGITS}d' $s`;
    const run = `cd -P ${quote(job.cwd)} && ${job.command.map(quote).join(" ")} </dev/null`;
    this.#shell.stdin.write(`${run}; s=$?; ${end} >&2; ${end}; cd /\n`);
  }

  /** Ends the running program. One that is frozen, or had not yet started, takes the shell with it. */
  stop(): void {
    if (!this.#job || this.#grace) return;
    this.#signal("SIGTERM");
    this.#grace = setTimeout(() => this.kill(), STOP_GRACE_MS).unref();
  }

  kill(): void {
    if (!this.alive) return;
    this.alive = false;
    this.#signal("SIGKILL");
    for (const stream of this.#shell.stdio) stream?.destroy();
    this.#finish(undefined);
  }

  #signal(signal: NodeJS.Signals): void {
    try {
      if (this.#shell.pid) process.kill(-this.#shell.pid, signal);
    } catch {
      // The group has already gone.
    }
  }

  #follow(stream: Readable, deliver: (bytes: string) => void): void {
    const endLength = 1 + this.#mark.length + STATUS_DIGITS;
    let held = "";
    stream.on("data", (chunk: Buffer) => {
      const bytes = held + chunk.toString("latin1");
      // The mark may be split between chunks, so a tail that could begin it is held back.
      const at = bytes.indexOf("\x01", Math.max(0, bytes.length - endLength));
      const start = at < 0 ? bytes.length : bytes.lastIndexOf("\x01");
      held = bytes.slice(start);
      if (start > 0) deliver(bytes.slice(0, start));
      if (held.length !== endLength || !held.startsWith(this.#mark, 1)) return;
      const status = Number(held.slice(-STATUS_DIGITS));
      held = "";
      if (--this.#openStreams === 0) this.#finish(status);
    });
  }

  #finish(status: number | undefined): void {
    const job = this.#job;
    clearTimeout(this.#grace);
    this.#job = this.#grace = undefined;
    job?.onEnd(status);
  }
}
