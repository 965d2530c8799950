import { type ChildProcess, spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { resolve as absolute } from "node:path";
import { TalariaError } from "../../../common/errors.js";
import { killTree, signal } from "./process-tree.js";
import { SERVE } from "./scripts.js";

const START_WAIT_MS = 10_000;
const THAW_MS = 500;
const EXIT_WAIT_MS = 1000;
/** Bash reads a line one byte at a time, and a counted text in blocks. */
const COUNTED_FROM_BYTES = 64;

interface Request {
  line: string;
  /** The job that it was sent to. */
  job?: number;
  started: boolean;
  onStart(): void;
  resolve(status: number): void;
  reject(error: Error): void;
}

/** One bash process that runs `SERVE`, and the talk with it. It keeps no Node process alive while idle. */
export class WarmBash {
  /** Holds the named pipes `in`, `out` and `state`. */
  readonly folder = mkdtempSync(absolute(tmpdir(), "talaria-shell-"));
  /** Resolves when the pipes exist. */
  readonly ready: Promise<void>;
  readonly gone: Promise<void>;
  usable = true;
  readonly #process: ChildProcess;
  #onReady: (() => void) | undefined;
  #readsCounted = false;
  #idleJob: number | undefined;
  #request: Request | undefined;
  #unread = "";

  constructor(bash: string, variables: Record<string, string>) {
    try {
      this.#process = spawn(bash, ["--norc", "-c", SERVE, bash, this.folder], {
        cwd: "/",
        env: variables,
        detached: true,
        stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"],
      });
    } catch (error) {
      this.#removeFolder();
      throw error;
    }
    let cause = `${bash} made no named pipes in ${this.folder}`;
    this.#process.on("error", (error) => (cause = error.message)).on("exit", () => this.retire());
    this.gone = new Promise((resolve) => this.#process.on("close", () => resolve(this.#end())));
    const giveUp = setTimeout(() => this.retire(), START_WAIT_MS);
    this.ready = new Promise<void>((resolve, reject) => {
      this.#onReady = resolve;
      void this.gone.then(() => reject(new Error(cause)));
    }).finally(() => clearTimeout(giveUp));
    this.#process.unref();
    for (const socket of this.#sockets()) {
      for (const event of ["error", "end"]) socket.on(event, () => this.retire());
      socket.resume().unref();
    }
    this.#sockets()[0]?.on("data", (chunk: Buffer) => this.#receive(chunk.toString("latin1")));
  }

  /** Has a job evaluate `line`, which says `started` on descriptor 3 before it does anything lasting. */
  request(line: string, onStart: () => void): Promise<number> {
    return new Promise((resolve, reject) => {
      if (!this.usable) throw new TalariaError("declined", "The shell has ended");
      this.#request = { line, started: false, onStart, resolve, reject };
      this.#send();
    });
  }

  /** Waits for `work`, and meanwhile wakes the shell if something has stopped it. A command may stay stopped. */
  async awake<Result>(work: Promise<Result>): Promise<Result> {
    const timer = setInterval(() => {
      if (this.#request?.job && !this.#request.started) signal(-this.#request.job, "SIGCONT");
      this.#process.kill("SIGCONT");
    }, THAW_MS);
    try {
      return await work;
    } finally {
      clearInterval(timer);
    }
  }

  /** The process group of the command that is under way. */
  get startedJob(): number | undefined {
    return this.#request?.started ? this.#request.job : undefined;
  }

  /** False if the request had ended already. */
  async killJob(): Promise<boolean> {
    if (!this.#request) return false;
    const job = this.startedJob;
    if (job !== undefined) await killTree(job);
    this.retire();
    return true;
  }

  /** Ends the shell and a command that it is running. Jobs that earlier commands left behind live on. */
  retire(): void {
    if (!this.usable) return;
    this.usable = false;
    for (const job of [this.#idleJob, this.#request?.started ? undefined : this.#request?.job]) {
      if (job !== undefined) signal(-job, "SIGKILL");
    }
    const [control, lifeline] = this.#sockets();
    control?.end();
    lifeline?.end();
    const { pid } = this.#process;
    if (pid === undefined) return;
    signal(-pid, "SIGCONT");
    const force = setTimeout(() => {
      signal(-pid, "SIGKILL");
      for (const socket of this.#sockets()) socket.destroy();
    }, EXIT_WAIT_MS);
    void this.gone.then(() => clearTimeout(force));
  }

  /** None, where the process could not be spawned for want of descriptors. */
  #sockets(): Socket[] {
    return (this.#process.stdio?.slice(3) ?? []) as Socket[];
  }

  #send(): void {
    const request = this.#request;
    if (!this.usable || !request || this.#idleJob === undefined) return;
    request.job = this.#idleJob;
    this.#idleJob = undefined;
    const { line } = request;
    const counted = this.#readsCounted && line.length >= COUNTED_FROM_BYTES;
    this.#sockets()[0]?.write(counted ? `\t${line.length}\n${line}` : `\t${line}\n`, "latin1");
  }

  #receive(text: string): void {
    const lines = (this.#unread + text).split("\n");
    this.#unread = lines.pop() ?? "";
    for (const line of lines) {
      const [word, value = ""] = line.split(" ");
      if (word === "ready") {
        this.#readsCounted = Number.parseFloat(value) >= 4.1;
        this.#onReady?.();
      } else if (word === "job") {
        this.#idleJob = Number(value);
        this.#send();
      } else if (word === "started" && this.#request) {
        this.#request.started = true;
        this.#request.onStart();
      } else if (word === "exit") this.#jobEnded(Number(value));
    }
  }

  #jobEnded(status: number): void {
    this.#idleJob = undefined;
    const request = this.#request;
    if (request?.job === undefined) return;
    request.job = undefined;
    if (request.started) {
      this.#request = undefined;
      request.resolve(status);
    } else {
      // Part of the request may be unread, and the next job must not take it.
      this.retire();
    }
  }

  /** Nothing more can come from the shell, so a command that has not said `started` never ran. */
  async #end(): Promise<void> {
    this.usable = false;
    const request = this.#request;
    if (this.startedJob !== undefined) await killTree(this.startedJob);
    this.#removeFolder();
    request?.reject(
      request.started
        ? new TalariaError("lost", "The shell was killed while the command ran")
        : new TalariaError("declined", "The shell ended before the command began"),
    );
  }

  #removeFolder(): void {
    try {
      rmSync(this.folder, { recursive: true, force: true });
    } catch {
      // The disk has become read-only. A throw here would leave the request open, and end the process.
    }
  }
}
