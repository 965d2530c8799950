import { createHash } from "node:crypto";
import { readdir, rm, rmdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { DAY_MS } from "../../common/time.js";

/** The plugin writes the journal, and src/hermes/lanes/replay/journal.py gives its layout. */
function itemFolder(home: string, key: string): string {
  return join(home, "journal", "items", createHash("sha256").update(key).digest("hex").slice(0, 24));
}

/** Erases items that turns were given. They leave the next request of every conversation, in every process. */
export async function forgetItems(home: string, keys: Iterable<string>): Promise<void> {
  for (const key of keys) await rm(itemFolder(home, key), { recursive: true, force: true, maxRetries: 3 });
}

async function pathsIn(folder: string): Promise<string[]> {
  return (await readdir(folder).catch(() => [])).map((name) => join(folder, name));
}

/** Gives the number of files left. Another process may be pruning too, so a file may vanish at any step. */
async function removeFilesOlder(folder: string, before: number): Promise<number> {
  let left = 0;
  for (const path of await pathsIn(folder)) {
    const file = await stat(path).catch(() => undefined);
    if (file && file.mtimeMs < before) await rm(path, { force: true });
    else left += 1;
  }
  return left;
}

/** Removes the conversations that have had no turn since `before`, and the items that only they held. */
export async function pruneJournal(home: string, before: number): Promise<void> {
  await removeFilesOlder(join(home, "journal", "sessions"), before);
  for (const folder of await pathsIn(join(home, "journal", "items"))) {
    // A conversation renews its items once a day, so they must outlast it by that much.
    if ((await removeFilesOlder(folder, before - DAY_MS)) === 0) await rmdir(folder).catch(() => undefined);
  }
}
