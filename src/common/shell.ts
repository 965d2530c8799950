export interface ShellArgs {
  session: string;
  command: string;
  /** Where the command starts, if not where the session's last one ended. */
  cwd?: string;
  timeoutMs?: number;
  tty?: boolean;
  /** Without it, the command reads from /dev/null. */
  stdin?: string | Uint8Array;
  /** Overrides the `shell.max_output_bytes` setting. */
  maxOutputBytes?: number;
}

export interface ShellResult {
  output: string;
  exitCode: number;
  cwd: string;
  timedOut: boolean;
  /** Present when the middle of the output was left out. */
  omittedBytes?: number;
}

/** A finished command, before its output is decoded. */
export interface ShellOutcome extends Omit<ShellResult, "output"> {
  output: Uint8Array;
}

/** A byte that is not UTF-8 stands as a lone surrogate, U+DC80 to U+DCFF, as it does in Python. */
export type Variables = Readonly<Record<string, string | undefined>>;

/** New values by name, with null for a variable that was unset. */
export type VariableChanges = Record<string, string | null>;

/** What a command would meet if it started now. */
export interface ShellView {
  cwd: string;
  variables: Variables;
  /** The names of the functions and aliases in force. */
  definitions: ReadonlySet<string>;
}
