import type { VariableChanges, Variables } from "../../../common/shell.js";
import type { Steps } from "./scripts.js";

export interface Command extends Omit<Steps, "statePipe"> {
  /** All that the command sees. */
  variables: Variables;
  stdin?: Uint8Array;
  /** Whether its last cwd and exports are wanted. */
  keepsState: boolean;
  /** The caller's own fixed code, which neither signals `$$` nor opens /dev/stdin, and so takes a shorter way. */
  plain?: boolean;
  onOutput(chunk: Buffer): void;
}

export interface State {
  cwd: string;
  changes: VariableChanges;
}

export interface Ending {
  exitCode: number;
  /** Absent when the command left by `exit`, `exec` or a signal. */
  state?: State;
}

export interface Running {
  /** Rejects as `declined` if the command never started, and as `lost` if its end is unknown. */
  ended: Promise<Ending>;
  /** Resolves when the command's processes are gone, to false if it had ended by itself. */
  kill(): Promise<boolean>;
  /** Gives a command that is under way to another process. */
  release?(): Released | undefined;
}

/** A command whose output another process is to read. Its cwd and exports are not kept. */
export interface Released {
  pid: number;
  outputPipe: string;
  /** Call once that process has the pipe open. */
  exitCode(): Promise<number>;
}
