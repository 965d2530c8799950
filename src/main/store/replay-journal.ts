import { createHash } from "node:crypto";
import { rm } from "node:fs/promises";
import { join } from "node:path";

/** The plugin writes the journal, and src/hermes/lanes/replay/journal.py gives its layout. */
function itemFolder(home: string, key: string): string {
  return join(home, "journal", "items", createHash("sha256").update(key).digest("hex").slice(0, 24));
}

/** Erases items that turns were given. They leave the next request of every conversation, in every process. */
export async function forgetItems(home: string, keys: Iterable<string>): Promise<void> {
  for (const key of keys) await rm(itemFolder(home, key), { recursive: true, force: true, maxRetries: 3 });
}
