import { spawn } from "node:child_process";
import { once } from "node:events";
import { statfsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import type { Engine } from "../../src/main/index.js";

const TMPFS = 0x01021994;

/** The index refuses Windows and tmpfs, so its tests need the temporary folder to be on a disk. */
export const cannotIndex = process.platform === "win32" || (statfsSync(tmpdir()).type === TMPFS && !process.env.CI);

/** Searches a folder until it is indexed. */
export async function index(engine: Engine, place: { path: string; cwd?: string }, reportsChanges = false) {
  for (let times = 0; times < 2; times++) {
    await engine.lanes.search.search({ ...place, pattern: "warming up" }, { reportsChanges });
  }
  await engine.lanes.search.settled();
}

export function indexedSearches(engine: Engine) {
  return engine.lanes.search.status().folders.reduce((sum, folder) => sum + folder.searches, 0);
}

/** A process that writes over the start of a file through mmap, and can keep the mapping for its next write. */
export function mmapWriter() {
  const python = spawn("python3", [join(import.meta.dirname, "mmap_writer.py")], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  onTestFinished(() => void python.kill());
  return async (path: string, text: string, keep = false) => {
    python.stdin.write(`${JSON.stringify([path, text, keep])}\n`);
    await once(python.stdout, "data");
  };
}
