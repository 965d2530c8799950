import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { TalariaError, toFailure } from "../../common/errors.js";

export interface ProgramOptions {
  env: Record<string, string | undefined>;
  cwd?: string;
  timeout: number;
}

function lastLine(text: string): string {
  return text.trimEnd().split("\n").at(-1) ?? "";
}

/** Runs a program with no shell, and gives the JSON on its last line. A failure has the last line of its complaint. */
export async function reportOf<Report>(program: string, args: string[], options: ProgramOptions): Promise<Report> {
  try {
    const running = promisify(execFile)(program, args, { ...options, windowsHide: true, maxBuffer: 64 * 1024 * 1024 });
    running.child.stdin?.end();
    return JSON.parse(lastLine((await running).stdout));
  } catch (error) {
    throw new TalariaError("io_error", lastLine(toFailure(error).message), { cause: error });
  }
}
