import { closeSync, constants, openSync } from "node:fs";
import { Socket } from "node:net";
import { systemCode } from "../../../common/errors.js";

/** Feeds one command's stdin through a named pipe. */
export class InputPipe {
  readonly #socket: Socket;

  constructor(
    private readonly path: string,
    private readonly data: Uint8Array,
  ) {
    // Opened both ways, so that it opens before the command does.
    const fd = openSync(path, constants.O_RDWR | constants.O_NONBLOCK);
    this.#socket = new Socket({ fd, readable: false, writable: true }).on("error", () => this.close());
  }

  /** Call once the command has the pipe open: a pipe that nobody holds drops its data. */
  feed(): void {
    this.#socket.write(this.data, () => this.close());
  }

  close(): void {
    this.#socket.destroy();
  }

  /** Closes, and says whether the pipe is free. A process that still held it would take the next command's input. */
  finish(): boolean {
    this.close();
    try {
      closeSync(openSync(this.path, constants.O_WRONLY | constants.O_NONBLOCK));
      return false;
    } catch (error) {
      return systemCode(error) === "ENXIO";
    }
  }
}
