import { constants, openSync, readSync } from "node:fs";
import { Socket, type SocketConstructorOpts } from "node:net";
import { systemCode } from "../../../common/errors.js";

const READ_BYTES = 64 * 1024;
/** The most that Linux lets a pipe hold. It bounds `drain` against a writer that never pauses. */
const MAX_PIPE_BYTES = 1024 * 1024;
const scratch = Buffer.allocUnsafeSlow(READ_BYTES);

/** Reads a named pipe. A chunk is valid only until `onChunk` returns. */
export class PipeReader {
  readonly #descriptor: number;
  readonly #socket: Socket;

  /** A `lasting` reader holds a writing end too, so that it outlives each writer. */
  constructor(
    path: string,
    public onChunk: (chunk: Buffer) => void,
    { lasting = false } = {},
  ) {
    this.#descriptor = openSync(path, (lasting ? constants.O_RDWR : constants.O_RDONLY) | constants.O_NONBLOCK);
    const onread = { buffer: scratch, callback: (size: number) => this.onChunk(scratch.subarray(0, size)) };
    const options = { fd: this.#descriptor, readable: true, writable: false, onread };
    this.#socket = new Socket(options as SocketConstructorOpts).on("error", () => this.close()).unref();
  }

  /** Takes what the pipe holds now, and says whether every writer has gone. */
  drain(): boolean {
    for (let taken = 0; !this.#socket.destroyed; ) {
      if (taken > MAX_PIPE_BYTES) return false;
      try {
        const size = readSync(this.#descriptor, scratch);
        if (size === 0) break;
        this.onChunk(scratch.subarray(0, size));
        taken += size;
      } catch (error) {
        if (systemCode(error) === "EAGAIN") return false;
        throw error;
      }
    }
    return true;
  }

  onClose(listener: () => void): void {
    this.#socket.once("close", listener);
  }

  close(): void {
    this.#socket.destroy();
  }
}
