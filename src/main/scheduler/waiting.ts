import { TalariaError } from "../../common/errors.js";

/** How many of a session's calls may wait in one queue. */
export const MAX_WAITING_CALLS = 4096;

export function tooManyCalls(): TalariaError {
  return new TalariaError("busy", `Over ${MAX_WAITING_CALLS} calls of one session are waiting`);
}

export function stoppedBy({ reason }: AbortSignal): TalariaError {
  return reason instanceof Error && reason.name === "TimeoutError"
    ? new TalariaError("deadline", "The deadline passed before the call finished")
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
