import { latch, MAX_WAITING_CALLS, tooManyCalls, until } from "./waiting.js";

/**
 * How a call stands to its neighbours. One that `sleeps` overlaps them too, but a sleep is there to let something
 * happen, so later calls that do not sleep wait for it.
 */
export type Manner = "alone" | "overlaps" | "sleeps";

/** Calls that must give the results of running one after another. */
export class Line {
  /** Settles when every call so far has either finished or been found to overlap. */
  clear: Promise<unknown> = Promise.resolve();
  /** The ends of the calls that overlap. */
  readonly running = new Map<Promise<void>, Manner>();
  length = 0;
  /** When the last call that could write ended, by `performance.now()`. */
  since = performance.now();
}

/**
 * Takes a place in all the lines at once, so that no two calls can wait for each other. `decide` is asked only when no
 * earlier call can still change its answer.
 */
export async function inOrder<Plan extends { manner: Manner }, Result>(
  lines: Line[],
  signal: AbortSignal | undefined,
  decide: () => Plan | Promise<Plan>,
  work: (plan: Plan) => Promise<Result>,
): Promise<Result> {
  if (lines.some((line) => line.length >= MAX_WAITING_CALLS)) throw tooManyCalls();
  const ahead = Promise.all(lines.map((line) => line.clear));
  const [cleared, clear] = latch();
  const [ended, end] = latch();
  for (const line of lines) {
    line.length++;
    line.clear = ahead.then(() => cleared);
  }
  let manner: Manner | undefined;
  try {
    await until(ahead, signal);
    const plan = await decide();
    manner = plan.manner;
    const awaited: Promise<void>[] = [];
    for (const { running } of lines) {
      for (const [earlier, its] of running) {
        if (manner === "alone" || (manner === "overlaps" && its === "sleeps")) awaited.push(earlier);
      }
      if (manner !== "alone") running.set(ended, manner);
    }
    if (manner !== "alone") clear();
    await until(Promise.all(awaited), signal);
    return await work(plan);
  } finally {
    for (const line of lines) {
      line.length--;
      line.running.delete(ended);
      if (manner !== "overlaps") line.since = performance.now();
    }
    clear();
    end();
  }
}
