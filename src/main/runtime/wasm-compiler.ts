import { setFlagsFromString } from "node:v8";

/** V8 then optimizes only the function with this number, and no module has so many. */
const NO_FUNCTION = 2 ** 30;

let lastStart: Promise<unknown> = Promise.resolve();

/**
 * Starts WebAssembly so that V8 may optimize the functions that first run in `hotWork`, but none that ran in `setUp`.
 * The flags hold for the whole process. So starts take turns, and no worker sets them: it could end before the reset.
 */
export function startWasm(setUp: () => Promise<unknown>, hotWork: () => Promise<unknown>): Promise<unknown> {
  const start = lastStart.then(async () => {
    setFlagsFromString(`--wasm-tier-up-filter=${NO_FUNCTION} --wasm-lazy-validation`);
    try {
      await setUp();
    } finally {
      setFlagsFromString("--wasm-tier-up-filter=-1 --no-wasm-lazy-validation");
    }
    await hotWork();
  });
  lastStart = start.catch(() => undefined);
  return start;
}
