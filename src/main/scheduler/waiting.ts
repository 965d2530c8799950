import { setMaxListeners } from "node:events";
import { TalariaError, toFailure } from "../../common/errors.js";

/** How many of a session's calls may wait in one queue. */
export const MAX_WAITING_CALLS = 4096;

export function tooManyCalls(): TalariaError {
  return new TalariaError("busy", `Over ${MAX_WAITING_CALLS} calls of one session are waiting`);
}

function pastDeadline(): TalariaError {
  return new TalariaError("deadline", "The deadline passed before the call finished");
}

/** A signal's reason can be any value, and a caller needs a stable code. */
export function stoppedBy({ reason }: AbortSignal): TalariaError {
  return toFailure(reason).code === "deadline"
    ? pastDeadline()
    : new TalariaError("cancelled", "The call was cancelled");
}

/** A promise, and the function that fulfils it. */
export function latch<Value = void>(): [Promise<Value>, (value: Value) => void] {
  let open: (value: Value) => void = () => undefined;
  const opened = new Promise<Value>((resolve) => {
    open = resolve;
  });
  return [opened, open];
}

/** Waits for `event`, unless the call is stopped first. */
export async function until(event: Promise<unknown>, signal: AbortSignal | undefined): Promise<void> {
  const [stopped, stop] = latch<unknown>();
  signal?.addEventListener("abort", stop);
  if (!signal?.aborted) await Promise.race([event, stopped]);
  signal?.removeEventListener("abort", stop);
  if (signal?.aborted) throw stoppedBy(signal);
}

/** Gives `work` one signal for both ways of being stopped. In Node 20, `AbortSignal.any` may lose a timeout. */
export async function withDeadline<Result>(
  signal: AbortSignal | undefined,
  deadlineMs: number | undefined,
  work: (signal: AbortSignal | undefined) => Promise<Result>,
): Promise<Result> {
  if (!signal && !deadlineMs) return work(undefined);
  const either = new AbortController();
  setMaxListeners(0, either.signal);
  const stop = (): void => either.abort(stoppedBy(signal as AbortSignal));
  const timer = deadlineMs && setTimeout(() => either.abort(pastDeadline()), deadlineMs);
  signal?.addEventListener("abort", stop);
  if (signal?.aborted) stop();
  try {
    return await work(either.signal);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", stop);
  }
}
