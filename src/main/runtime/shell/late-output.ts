import type { PipeReader } from "./pipe-reader.js";

/** As long as stock Hermes is sure to wait. */
const QUIET_MS = 200;
const MAX_WAIT_MS = 500;
const MAX_DISCARDED_BYTES = 64 * 1024 * 1024;
const MAX_KEPT_PIPES = 128;

/** The output pipes that background jobs still hold when their command has ended. */
export class LateOutput {
  readonly #kept = new Set<PipeReader>();

  /** Passes on what follows at once, such as the end of `> >(tee log)`. What comes later is thrown away. */
  async collect(pipe: PipeReader): Promise<void> {
    const deliver = pipe.onChunk;
    const timers: NodeJS.Timeout[] = [];
    this.#keep(pipe);
    await new Promise<void>((resolve) => {
      const quiet = setTimeout(resolve, QUIET_MS);
      timers.push(quiet, setTimeout(resolve, MAX_WAIT_MS));
      pipe.watch().once("close", resolve);
      pipe.onChunk = (chunk) => {
        deliver(chunk);
        quiet.refresh();
      };
    });
    pipe.drain();
    for (const timer of timers) clearTimeout(timer);
    let discarded = 0;
    pipe.onChunk = (chunk) => {
      discarded += chunk.length;
      if (discarded > MAX_DISCARDED_BYTES) pipe.close();
    };
  }

  close(): void {
    for (const pipe of this.#kept) pipe.close();
  }

  /** Closing the pipe would end a job with SIGPIPE at its next line of output. */
  #keep(pipe: PipeReader): void {
    this.#kept.add(pipe);
    pipe.watch().once("close", () => this.#kept.delete(pipe));
    const [oldest] = this.#kept;
    if (this.#kept.size > MAX_KEPT_PIPES) oldest?.close();
  }
}
