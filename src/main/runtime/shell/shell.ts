import { TalariaError, toFailure } from "../../../common/errors.js";
import type { Variables } from "../../../common/shell.js";
import type { Command, Ending, Released, Running } from "./command.js";
import { InputPipe } from "./input-pipe.js";
import type { LateOutput } from "./late-output.js";
import { PipeReader } from "./pipe-reader.js";
import { quote } from "./quoting.js";
import { prepare, runOnce, type Steps } from "./scripts.js";
import { StateReader } from "./state-reader.js";
import { startInTerminal } from "./terminal.js";
import { assign, changesBetween, MAX_ARGUMENT_BYTES, startingVariables } from "./variables.js";
import { WarmBash } from "./warm-bash.js";

/**
 * What a subshell would get wrong, and so gets a bash of its own: `$$` and `$PPID` would name the warm bash and the
 * engine, and an unset variable under `set -u` or `${name?}` would give status 1 where `bash -c` gives 127.
 */
const OWN_PROCESS = /\$\$|\$\{\$\}|PPID|\bset -[a-z]{0,9}u|nounset|\$\{\w+:?\?/;

interface Pipes {
  output?: PipeReader;
  input?: InputPipe;
  state?: StateReader;
}

function closeAll({ output, input, state }: Pipes): void {
  for (const pipe of [output, input, state]) pipe?.close();
}

function declined(error: unknown): TalariaError {
  return new TalariaError("declined", `The shell could not start: ${toFailure(error).message}`, { cause: error });
}

/** A warm bash that runs one command at a time. It holds no state: each command brings its cwd and variables. */
export class Shell {
  #released = false;

  private constructor(
    readonly bash: WarmBash,
    private readonly program: string,
    private readonly inherited: Variables,
    private readonly lateOutput: LateOutput,
  ) {}

  static async start(program: string, variables: Variables, lateOutput: LateOutput): Promise<Shell> {
    const inherited = startingVariables(variables);
    try {
      const bash = new WarmBash(program, inherited);
      await bash.awake(bash.ready);
      return new Shell(bash, program, inherited, lateOutput);
    } catch (error) {
      throw declined(error);
    }
  }

  /** Whether it can take another command. */
  get usable(): boolean {
    return this.bash.usable && !this.#released;
  }

  run(command: Command): Running {
    const pipes = this.#openPipes(command);
    const ended = this.bash.awake(this.#run(command, pipes));
    return { ended, kill: () => this.bash.killJob(), release: () => this.#release(ended, pipes) };
  }

  async runInTerminal(command: Command): Promise<Running> {
    const inherited = startingVariables(command.variables);
    const script = assign(changesBetween(inherited, command.variables)) + runOnce(this.#steps(command));
    const pipes = this.#openPipes({ ...command, stdin: undefined });
    try {
      const { exited, kill, variables } = await startInTerminal(this.program, script, inherited, command);
      const ended = exited.then((exitCode) => ({ exitCode, state: pipes.state?.take(variables) }));
      return { ended: ended.finally(() => closeAll(pipes)), kill };
    } catch (error) {
      closeAll(pipes);
      throw error;
    }
  }

  #openPipes({ onOutput, stdin, keepsState }: Command): Pipes {
    const pipes: Pipes = {};
    try {
      pipes.output = new PipeReader(this.#pipe("out"), onOutput);
      if (stdin) pipes.input = new InputPipe(this.#pipe("in"), stdin);
      if (keepsState) pipes.state = new StateReader(this.#pipe("state"));
      return pipes;
    } catch (error) {
      closeAll(pipes);
      this.bash.retire();
      throw declined(error);
    }
  }

  async #run(command: Command, pipes: Pipes): Promise<Ending> {
    const { output, input } = pipes;
    try {
      const exited = this.bash.request(this.#requestLine(command), () => input?.feed());
      output?.watch();
      const exitCode = await exited;
      if (this.#released) return { exitCode };
      const state = pipes.state?.take(command.variables);
      if (input?.finish() === false) this.bash.retire();
      if (output?.drain() === false) {
        // A background job holds the pipe, and would write into the next command's output.
        this.bash.retire();
        pipes.output = undefined;
        await this.lateOutput.collect(output);
      }
      return { exitCode, state };
    } finally {
      if (!this.#released) closeAll(pipes);
    }
  }

  #release(ended: Promise<Ending>, pipes: Pipes): Released | undefined {
    const pid = this.bash.startedJob;
    if (pid === undefined) return undefined;
    this.#released = true;
    pipes.output?.watch().pause();
    const exitCode = async (): Promise<number> => {
      pipes.output?.close();
      try {
        return (await ended).exitCode;
      } finally {
        closeAll(pipes);
        this.bash.retire();
      }
    };
    return { pid, outputPipe: this.#pipe("out"), exitCode };
  }

  #requestLine(command: Command): string {
    const steps = this.#steps(command);
    const script = !command.plain && OWN_PROCESS.test(command.command) ? runOnce(steps) : undefined;
    const input = command.stdin ? `exec <${quote(this.#pipe("in"))} || builtin exit; ` : "";
    // Opening /dev/stdin blocks on a named pipe whose writer is done, and not on the pipe from `cat`.
    const relay = command.stdin && !command.plain ? "exec < <(exec 3>&-; command -p cat || command cat); " : "";
    return (
      `${input}${relay}${assign(changesBetween(this.inherited, command.variables))}` +
      `exec >>${quote(this.#pipe("out"))} 2>&1 || builtin exit; builtin echo started >&3; exec 3>&-; ` +
      (script && script.length <= MAX_ARGUMENT_BYTES ? `exec "$BASH" -c ${quote(script)} "$0"` : prepare(steps))
    );
  }

  #steps({ command, cwd, setup, keepsState }: Command): Steps {
    return { command, cwd, setup, statePipe: keepsState ? this.#pipe("state") : undefined };
  }

  #pipe(name: "in" | "out" | "state"): string {
    return `${this.bash.folder}/${name}`;
  }
}
