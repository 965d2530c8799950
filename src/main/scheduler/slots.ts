import type { CallOptions } from "../../common/call.js";
import { latch, MAX_WAITING_CALLS, stoppedBy, tooManyCalls, until } from "./waiting.js";

interface Share {
  running: number;
  waiting: Set<() => void>;
}

/** Bounds how much of one kind of work runs at once. A slot that comes free goes to the sessions in turn. */
export class Slots {
  /** The session that was served longest ago comes first. */
  readonly #shares = new Map<string, Share>();
  #running = 0;

  constructor(
    private readonly total: number,
    private readonly perSession: number,
  ) {}

  async run<Result>({ session = "", signal }: CallOptions, work: () => Promise<Result>): Promise<Result> {
    if (signal?.aborted) throw stoppedBy(signal);
    const share = this.#shares.get(session) ?? { running: 0, waiting: new Set() };
    if (share.waiting.size >= MAX_WAITING_CALLS) throw tooManyCalls();
    this.#shares.set(session, share);
    const [granted, grant] = latch();
    try {
      if (this.#hasRoom(share)) this.#occupy(session, share);
      else {
        share.waiting.add(grant);
        await until(granted, signal);
      }
      return await work();
    } finally {
      const neverGranted = share.waiting.delete(grant);
      if (!neverGranted) this.#release(share);
      if (share.running + share.waiting.size === 0) this.#shares.delete(session);
    }
  }

  #hasRoom(share: Share): boolean {
    return this.#running < this.total && share.running < this.perSession;
  }

  #occupy(session: string, share: Share): void {
    this.#running++;
    share.running++;
    this.#shares.delete(session);
    this.#shares.set(session, share);
  }

  #release(finished: Share): void {
    this.#running--;
    finished.running--;
    for (const [session, share] of this.#shares) {
      const [grant] = share.waiting;
      if (!grant || !this.#hasRoom(share)) continue;
      share.waiting.delete(grant);
      this.#occupy(session, share);
      grant();
      return;
    }
  }
}
