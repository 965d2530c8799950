import { join } from "node:path";
import { TalariaError, toFailure } from "../../../common/errors.js";
import type { Variables } from "../../../common/shell.js";
import type { Command, Ending, Running } from "./command.js";
import { InputPipe } from "./input-pipe.js";
import type { LateOutput } from "./late-output.js";
import { PipeReader } from "./pipe-reader.js";
import { quote } from "./quoting.js";
import { prepare, runOnce, type Steps } from "./scripts.js";
import { StateReader } from "./state-reader.js";
import { startInTerminal } from "./terminal.js";
import { assign, changesBetween, startingVariables } from "./variables.js";
import { WarmBash } from "./warm-bash.js";

/**
 * What a subshell would get wrong, and so gets a bash of its own: `$$` and `$PPID` would name the warm bash and the
 * engine, and an unset variable under `set -u` or `${name?}` would give status 1 where `bash -c` gives 127.
 */
const OWN_PROCESS = /\$\$|\$\{\$\}|PPID|\bset -[a-z]{0,9}u|nounset|\$\{\w+:?\?/;
/** Linux passes a program no longer argument. */
const MAX_ARGUMENT_BYTES = 128 * 1024 - 1;

function declined(error: unknown): TalariaError {
  return new TalariaError("declined", `The shell could not start: ${toFailure(error).message}`, { cause: error });
}

/** A warm bash that runs one command at a time. It holds no state: each command brings its cwd and variables. */
export class Shell {
  private constructor(
    readonly bash: WarmBash,
    private readonly program: string,
    private readonly inherited: Variables,
    private readonly states: StateReader,
    private readonly lateOutput: LateOutput,
  ) {
    void bash.gone.then(() => states.close());
  }

  static async start(program: string, variables: Variables, lateOutput: LateOutput): Promise<Shell> {
    const inherited = startingVariables(variables);
    let bash: WarmBash | undefined;
    try {
      bash = new WarmBash(program, inherited);
      await bash.awake(bash.ready);
      return new Shell(bash, program, inherited, new StateReader(join(bash.folder, "state")), lateOutput);
    } catch (error) {
      bash?.retire();
      throw declined(error);
    }
  }

  run(command: Command): Running {
    return { ended: this.bash.awake(this.#run(command)), kill: () => this.bash.killJob() };
  }

  async runInTerminal(command: Command): Promise<Running> {
    const inherited = startingVariables(command.variables);
    const script = assign(changesBetween(inherited, command.variables)) + runOnce(this.#steps(command));
    const { exited, kill } = await startInTerminal(this.program, script, inherited, command);
    return { ended: exited.then((exitCode) => ({ exitCode, state: this.states.take(command.variables) })), kill };
  }

  async #run(command: Command): Promise<Ending> {
    let output: PipeReader | undefined;
    let input: InputPipe | undefined;
    try {
      output = new PipeReader(this.#pipe("out"), command.onOutput);
      input = command.stdin && new InputPipe(this.#pipe("in"), command.stdin);
    } catch (error) {
      output?.close();
      this.bash.retire();
      throw declined(error);
    }
    try {
      const exitCode = await this.bash.request(this.#requestLine(command), () => input?.feed());
      const state = this.states.take(command.variables);
      input?.close();
      const outputEnded = output.drain();
      if (!outputEnded || input?.isFree() === false) this.bash.retire();
      if (outputEnded) output.close();
      else await this.lateOutput.collect(output);
      return { exitCode, state };
    } catch (error) {
      output.close();
      input?.close();
      throw error;
    }
  }

  #requestLine(command: Command): string {
    const steps = this.#steps(command);
    const script = !command.plain && OWN_PROCESS.test(command.command) ? runOnce(steps) : undefined;
    const input = command.stdin ? `exec <${quote(this.#pipe("in"))} || builtin exit; ` : "";
    // Opening /dev/stdin blocks on a named pipe whose writer is done, and not on the pipe from `cat`.
    const relay = command.stdin && !command.plain ? "exec < <(exec 3>&-; command -p cat); " : "";
    return (
      `${input}${relay}${assign(changesBetween(this.inherited, command.variables))}` +
      `exec >>${quote(this.#pipe("out"))} 2>&1 || builtin exit; builtin echo started >&3; exec 3>&-; ` +
      (script && script.length <= MAX_ARGUMENT_BYTES ? `exec "$BASH" -c ${quote(script)} "$0"` : prepare(steps))
    );
  }

  #steps({ command, cwd, setup, keepsState }: Command): Steps {
    return { command, cwd, setup, statePipe: keepsState ? this.states.path : undefined };
  }

  #pipe(name: "in" | "out"): string {
    return `${this.bash.folder}/${name}`;
  }
}
