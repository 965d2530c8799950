export interface ShellArgs {
  session: string;
  command: string;
  cwd?: string;
  timeoutMs?: number;
  tty?: boolean;
}

export interface ShellResult {
  output: string;
  exitCode: number;
  cwd: string;
  timedOut: boolean;
}

/** A finished command, before its output is decoded. */
export interface ShellOutcome extends Omit<ShellResult, "output"> {
  output: Uint8Array;
}
