import { TalariaError } from "../../../common/errors.js";
import type { Variables } from "../../../common/shell.js";
import { LateOutput } from "../../runtime/shell/late-output.js";
import { Shell } from "../../runtime/shell/shell.js";
import type { Settings } from "../../settings/schema.js";

interface Idle {
  owner: string;
  shell: Shell;
  timer: NodeJS.Timeout;
}

/** The warm shells of all sessions. A session has one for each command that it runs at the same time. */
export class ShellPool {
  /** Longest idle first. */
  readonly #idle: Idle[] = [];
  readonly #all = new Set<Shell>();
  readonly #lateOutput = new LateOutput();

  get counts(): { shells: number; idle: number } {
    return { shells: this.#all.size, idle: this.#idle.length };
  }

  async take(owner: string, program: string, variables: Variables): Promise<Shell> {
    if (process.platform === "win32") throw new TalariaError("declined", "The shell lane needs Linux or macOS");
    const idle = this.#idle.findLast((entry) => entry.owner === owner && entry.shell.usable);
    if (idle) return this.#remove(idle);
    const shell = await Shell.start(program, variables, this.#lateOutput);
    this.#all.add(shell);
    void shell.bash.gone.then(() => this.#all.delete(shell));
    return shell;
  }

  giveBack(owner: string, shell: Shell, { idle_ms, max_idle_shells }: Settings["shell"]): void {
    if (!shell.usable) return;
    const idle: Idle = { owner, shell, timer: setTimeout(() => this.#remove(idle).bash.retire(), idle_ms).unref() };
    this.#idle.push(idle);
    const surplus = this.#idle.slice(0, Math.max(0, this.#idle.length - max_idle_shells));
    for (const entry of surplus) this.#remove(entry).bash.retire();
  }

  async close(): Promise<void> {
    for (const { timer } of this.#idle.splice(0)) clearTimeout(timer);
    this.#lateOutput.close();
    for (const { bash } of this.#all) bash.retire();
    await Promise.all([...this.#all].map(({ bash }) => bash.gone));
  }

  #remove(idle: Idle): Shell {
    clearTimeout(idle.timer);
    this.#idle.splice(this.#idle.indexOf(idle), 1);
    return idle.shell;
  }
}
