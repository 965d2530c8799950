import { type Failure, toFailure } from "../../common/errors.js";
import type { ReadArgs, ReadPage } from "../../common/read.js";
import { WORKER_COUNT } from "../runtime/pool.js";

type Page = ReadPage | { error: Failure };

/** Gathers the reads that become ready together, and gives each worker one task of them. */
export class ReadGroup {
  readonly #ready: { args: ReadArgs; resolve(page: Page): void }[] = [];

  constructor(private readonly runTask: (requests: ReadArgs[]) => Promise<Page[]>) {}

  read(args: ReadArgs): Promise<Page> {
    // A tick that is asked for in a promise callback comes after all the callbacks that are due.
    if (this.#ready.length === 0) process.nextTick(() => this.#send());
    return new Promise((resolve) => this.#ready.push({ args, resolve }));
  }

  #send(): void {
    for (let tasks = WORKER_COUNT; this.#ready.length > 0; tasks--) {
      const reads = this.#ready.splice(0, Math.ceil(this.#ready.length / tasks));
      void this.runTask(reads.map(({ args }) => args))
        .catch((error) => reads.map(() => ({ error: toFailure(error) })))
        .then((pages) => {
          for (const [at, { resolve }] of reads.entries()) resolve(pages[at] as Page);
        });
    }
  }
}
