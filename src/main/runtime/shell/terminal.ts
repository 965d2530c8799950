import { TalariaError, toFailure } from "../../../common/errors.js";
import type { Command } from "./command.js";
import { killTree } from "./process-tree.js";

const COLUMNS = 120;
const ROWS = 30;

async function loadPty(): Promise<typeof import("node-pty")> {
  try {
    return await import("node-pty");
  } catch (error) {
    const message = `tty: true needs the optional package node-pty, which did not load: ${toFailure(error).message}`;
    throw new TalariaError("unavailable", message, { cause: error });
  }
}

/** Runs a script in a new bash that has a terminal. `stdin` is typed into it. */
export async function startInTerminal(
  bash: string,
  script: string,
  env: Record<string, string>,
  { stdin, onOutput }: Command,
): Promise<{ exited: Promise<number>; kill(): Promise<void> }> {
  const { spawn } = await loadPty();
  const name = env.TERM ?? "xterm-256color";
  const terminal = spawn(bash, ["-c", script], { name, cols: COLUMNS, rows: ROWS, cwd: "/", env, encoding: null });
  terminal.onData((chunk) => onOutput(chunk as unknown as Buffer));
  if (stdin) terminal.write(Buffer.from(stdin));
  return {
    exited: new Promise((resolve) =>
      terminal.onExit(({ exitCode, signal }) => resolve(signal ? 128 + signal : exitCode)),
    ),
    kill: () => killTree(terminal.pid),
  };
}
