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
  /** Resolves when the command's processes are gone. */
  kill(): Promise<void>;
}
