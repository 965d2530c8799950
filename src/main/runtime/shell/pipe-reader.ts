import { closeSync, constants, openSync, readSync } from "node:fs";
import { Socket, type SocketConstructorOpts } from "node:net";
import { systemCode } from "../../../common/errors.js";

const READ_BYTES = 64 * 1024;
/** The most that Linux lets a pipe hold. It bounds `readHeld` against a writer that never pauses. */
const MAX_PIPE_BYTES = 1024 * 1024;
const scratch = Buffer.allocUnsafeSlow(READ_BYTES);

/** Reads what a pipe or terminal holds, without waiting, and says whether every writer has gone. */
export function readHeld(descriptor: number, onChunk: (chunk: Buffer) => void): boolean {
  for (let taken = 0; taken <= MAX_PIPE_BYTES; ) {
    try {
      const size = readSync(descriptor, scratch);
      if (size === 0) return true;
      onChunk(scratch.subarray(0, size));
      taken += size;
    } catch (error) {
      // A terminal ends with EIO.
      return systemCode(error) !== "EAGAIN";
    }
  }
  return false;
}

/** Reads a named pipe for one command. A chunk is valid only until `onChunk` returns. */
export class PipeReader {
  readonly #descriptor: number;
  /** Held until `drain`, since systems differ on whether a pipe that has had no writer yet has ended. */
  #ownWriter: number | undefined;
  #socket: Socket | undefined;
  #closed = false;

  constructor(
    path: string,
    public onChunk: (chunk: Buffer) => void,
  ) {
    this.#descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    try {
      this.#ownWriter = openSync(path, constants.O_WRONLY | constants.O_NONBLOCK);
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** Passes chunks on as they come. The socket closes when the pipe does. */
  watch(): Socket {
    const onread = { buffer: scratch, callback: (size: number) => this.onChunk(scratch.subarray(0, size)) };
    const options = { fd: this.#descriptor, readable: true, writable: false, onread };
    this.#socket ??= new Socket(options as SocketConstructorOpts).on("error", () => this.close()).unref();
    return this.#socket;
  }

  /** Call when the command has ended. False if another process still holds the pipe. */
  drain(): boolean {
    this.#closeWriter();
    return this.#closed || this.#socket?.destroyed || readHeld(this.#descriptor, this.onChunk);
  }

  close(): void {
    this.#closeWriter();
    if (this.#socket) this.#socket.destroy();
    else if (!this.#closed) closeSync(this.#descriptor);
    this.#closed = true;
  }

  #closeWriter(): void {
    if (this.#ownWriter !== undefined) closeSync(this.#ownWriter);
    this.#ownWriter = undefined;
  }
}
