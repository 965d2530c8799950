import { writeSync } from "node:fs";
import { TalariaError, toFailure } from "../../../common/errors.js";
import type { Variables } from "../../../common/shell.js";
import type { Command, Running } from "./command.js";
import { readHeld } from "./pipe-reader.js";
import { killTree } from "./process-tree.js";
import { MAX_ARGUMENT_BYTES } from "./variables.js";

const COLUMNS = 120;
const ROWS = 30;
/** A terminal holds 1,024 unread bytes on macOS. */
const MAX_TYPED_BYTES = 1000;
/** Nobody is there to type more, so a program that reads on meets Ctrl-D. macOS would echo it into the output. */
const END_OF_INPUT = Buffer.from(process.platform === "linux" ? "\x04".repeat(8) : "");

interface Started extends Pick<Running, "kill"> {
  exited: Promise<number>;
  /** The command's variables, with the one that a terminal adds. */
  variables: Variables;
}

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
  { stdin = new Uint8Array(), variables, onOutput }: Command,
): Promise<Started> {
  if (script.length > MAX_ARGUMENT_BYTES || stdin.length > MAX_TYPED_BYTES) {
    const limits = `${MAX_ARGUMENT_BYTES} bytes of quoted command and ${MAX_TYPED_BYTES} of stdin`;
    throw new TalariaError("too_large", `tty: true takes at most ${limits}`);
  }
  const { spawn } = await loadPty();
  const name = env.TERM || "xterm-256color";
  const terminal = spawn(bash, ["-c", script], { name, cols: COLUMNS, rows: ROWS, cwd: "/", env, encoding: null });
  terminal.onData((chunk) => onOutput(chunk as unknown as Buffer));
  // Node takes a hang-up for the end while Linux still holds output. node-pty's types leave out these two members.
  const master = terminal as unknown as { fd: number; on(event: "end", listener: () => void): void };
  master.on("end", () => readHeld(master.fd, onOutput));
  // node-pty's own `write` is queued, and may come after a quick command has closed the descriptor.
  writeSync(master.fd, Buffer.concat([stdin, END_OF_INPUT]));
  return {
    exited: new Promise((resolve) => terminal.onExit((end) => resolve(end.signal ? 128 + end.signal : end.exitCode))),
    kill: () => killTree(terminal.pid).then(() => true),
    variables: { ...variables, TERM: name },
  };
}
