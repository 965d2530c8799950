import { execFile } from "node:child_process";
import { promisify } from "node:util";

export interface ProgramOptions {
  env: Record<string, string | undefined>;
  cwd?: string;
  timeout: number;
}

/** Runs a program to its end with no shell, and gives its output. It rejects on any status but 0. */
export async function outputOf(program: string, args: string[], options: ProgramOptions): Promise<string> {
  const running = promisify(execFile)(program, args, { ...options, windowsHide: true, maxBuffer: 64 * 1024 * 1024 });
  running.child.stdin?.end();
  return (await running).stdout;
}
