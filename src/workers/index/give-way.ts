const WORK_MS = 1;
const REST_MS = 20;

let workingSince = 0;

/** Call this often in background work. While a search runs, it holds that work to a twentieth of a core. */
export function giveWay(runningSearches: Int32Array): void {
  const running = Atomics.load(runningSearches, 0);
  if (running === 0 || performance.now() - workingSince < WORK_MS) return;
  Atomics.wait(runningSearches, 0, running, REST_MS);
  workingSince = performance.now();
}
