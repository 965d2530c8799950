import { existsSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import * as v from "valibot";
import type { CallOptions } from "../../../common/call.js";
import { TalariaError } from "../../../common/errors.js";
import { RecentMap } from "../../../common/recent-map.js";
import type {
  ShellArgs,
  ShellOutcome,
  ShellResult,
  ShellView,
  VariableChanges,
  Variables,
} from "../../../common/shell.js";
import { MAX_TIMER_MS } from "../../../common/time.js";
import { validate, wholeNumber } from "../../../common/validate.js";
import { environment } from "../../config.js";
import { MAX_OUTPUT_BYTES } from "../../settings/shell.js";
import type { Lane, LaneContext } from "../context.js";
import { type Execution, Executor, type Job, MAX_COMMAND_CHARACTERS } from "./executor.js";
import type { KeptOutput } from "./output-window.js";

const MAX_SESSIONS = 10_000;
const HEAD_SHARE = 0.4;

const text = v.pipe(v.string(), v.excludes("\0", "a NUL character cannot be passed to a shell"));

const argsSchema = v.object({
  session: v.pipe(v.string(), v.nonEmpty()),
  command: v.pipe(text, v.maxLength(MAX_COMMAND_CHARACTERS)),
  cwd: v.optional(text),
  timeoutMs: v.optional(v.pipe(v.number(), v.gtValue(0), v.maxValue(MAX_TIMER_MS))),
  tty: v.optional(v.boolean()),
  stdin: v.optional(v.union([v.string(), v.instance(Uint8Array)])),
  maxOutputBytes: v.optional(wholeNumber(1, MAX_OUTPUT_BYTES)),
});

export interface RunOptions extends CallOptions {
  /** The command writes back no cwd and no exports. */
  readOnly?: boolean;
  /** Variables for this command alone. */
  env?: Record<string, string>;
}

interface Session {
  cwd: string;
  /** What its commands have exported, with undefined for what they have unset. */
  exports: Variables;
}

export function toShellResult({ output, ...rest }: ShellOutcome): ShellResult {
  return { output: Buffer.from(output.buffer, output.byteOffset, output.length).toString(), ...rest };
}

function withNotice({ head, tail, omittedBytes }: KeptOutput): Pick<ShellOutcome, "output" | "omittedBytes"> {
  if (omittedBytes === 0) return { output: head };
  const notice = `\n[... output truncated: ${omittedBytes} bytes omitted ...]\n`;
  return { output: Buffer.concat([head, Buffer.from(notice), tail]), omittedBytes };
}

/** One that can be entered. */
function isFolder(path: string): boolean {
  return existsSync(`${path}/.`);
}

function nearestFolder(path: string): string {
  return isFolder(path) ? path : nearestFolder(dirname(path));
}

/** On the engine's PATH, which a session cannot change. */
function findBash(): string {
  const candidates = (environment.PATH ?? "").split(delimiter).map((folder) => join(folder, "bash"));
  return candidates.find((path) => isAbsolute(path) && existsSync(path)) ?? "/bin/bash";
}

export class ShellLane implements Lane {
  readonly executor: Executor;
  readonly #sessions = new RecentMap<string, Session>(MAX_SESSIONS);
  #inherited: Variables = {};
  #bash: string | undefined;

  constructor(readonly context: LaneContext) {
    this.executor = new Executor(context.config);
  }

  /** Runs a command in its session's cwd and exports. Putting a session's commands in order is left to the caller. */
  async run(input: ShellArgs, { signal, readOnly = false, env }: RunOptions = {}): Promise<ShellOutcome> {
    const args = validate(argsSchema, input);
    const settings = this.context.config.settings.shell;
    const { cwd, variables } = this.#view(args);
    if (args.cwd !== undefined && !isFolder(cwd)) {
      throw new TalariaError("not_found", `cwd: there is no folder ${cwd}`);
    }
    const outputBytes = args.maxOutputBytes ?? settings.max_output_bytes;
    const headBytes = Math.floor(outputBytes * HEAD_SHARE);
    this.#bash ??= findBash();
    const job = {
      ...args,
      bash: this.#bash,
      cwd,
      variables: env ? { ...variables, ...env } : variables,
      stdin: typeof args.stdin === "string" ? Buffer.from(args.stdin) : args.stdin,
      keepsState: !readOnly,
      timeoutMs: args.timeoutMs ?? settings.timeout_ms,
      headBytes,
      tailBytes: outputBytes - headBytes,
    };
    const { exitCode, state, stopped, output } = await this.execute(job, signal);
    if (stopped === "cancelled") throw new TalariaError("cancelled", "The command was cancelled, and killed");
    const endCwd = state?.cwd || nearestFolder(cwd);
    if (!readOnly) this.#remember(args.session, endCwd, state?.changes);
    return { ...withNotice(output), exitCode, cwd: endCwd, timedOut: stopped === "timeout" };
  }

  /** Runs a command for a caller that keeps the session's state itself. */
  execute(job: Job, signal?: AbortSignal): Promise<Execution> {
    return this.executor.execute(job, signal);
  }

  /** What a command with these arguments would meet. */
  inspect(args: Pick<ShellArgs, "session" | "cwd">): ShellView {
    const view = this.#view(validate(v.pick(argsSchema, ["session", "cwd"]), args));
    // No function or alias outlasts its command, so only those that bash imports are in force.
    const imported = Object.keys(view.variables).flatMap((name) => /^BASH_FUNC_(.*)..$/.exec(name)?.[1] ?? []);
    return { ...view, definitions: new Set(imported) };
  }

  /** Sets the session's cwd, if `cwd` is a folder. */
  moveTo(session: string, cwd: string): void {
    const folder = resolve(this.#sessions.get(session)?.cwd ?? "", cwd);
    if (isFolder(folder)) this.#remember(session, folder);
  }

  status(): { shells: number; idle: number } {
    return this.executor.pool.counts;
  }

  close(): Promise<void> {
    return this.executor.close();
  }

  #view({ session, cwd = "" }: Pick<ShellArgs, "session" | "cwd">): Omit<ShellView, "definitions"> {
    const known = this.#sessions.get(session);
    // Reading the process's variables takes 0.1 ms, so it is done only for a session's first command.
    if (!known) this.#inherited = { ...environment };
    return { cwd: resolve(known?.cwd ?? "", cwd), variables: { ...this.#inherited, ...known?.exports } };
  }

  #remember(session: string, cwd: string, changes: VariableChanges = {}): void {
    const exports = { ...this.#sessions.get(session)?.exports };
    for (const [name, value] of Object.entries(changes)) exports[name] = value ?? undefined;
    this.#sessions.set(session, { cwd, exports });
  }
}
