import { type FSWatcher, readFileSync, watch } from "node:fs";
import { basename, join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";

const FOLDERS_PER_TURN = 128;

type Listener = (path: string, inPlace: boolean) => void;

function inotifyLimit(name: string): number {
  return Number(readFileSync(`/proc/sys/fs/inotify/${name}`, "latin1"));
}

/**
 * Resolves once every write that ended before the call has been reported. inotify queues an event before the write
 * returns, and the event loop empties that queue between two turns, so no marker file is needed.
 */
export async function watchBarrier(): Promise<void> {
  await nextTurn();
  await nextTurn();
}

/** Watches a set of folders with inotify. It either reports every event or stops being `complete`. */
export class FolderWatch {
  // One thread's watchers share one queue, and Node does not report when it overflows. It cannot overflow without
  // first holding its limit of events, so well before that many have come, every watch is ended.
  static readonly #all = new Set<FolderWatch>();
  static #eventsLeft = 0;

  readonly #watchers = new Map<string, FSWatcher>();
  #onEvent: Listener | undefined;
  #epoch = 0;
  complete = false;

  /**
   * Watches just `folders`. Gives false if that would take this thread past a quarter of the user's watches, or
   * the system refuses one. `onEvent` gets a path, and whether only its content or attributes changed.
   */
  async cover(folders: string[], onEvent: Listener): Promise<boolean> {
    this.#onEvent = onEvent;
    const epoch = ++this.#epoch;
    this.complete = false;
    try {
      if (FolderWatch.#all.size === 0) FolderWatch.#eventsLeft = inotifyLimit("max_queued_events") / 2;
      FolderWatch.#all.add(this);
      const wanted = new Set(folders);
      if ([...this.#watchers.keys()].some((folder) => !wanted.has(folder))) this.#closeWatchers();
      const added = folders.filter((folder) => !this.#watchers.has(folder));
      const inUse = [...FolderWatch.#all].reduce((sum, other) => sum + other.#watchers.size, 0);
      if (inUse + added.length > inotifyLimit("max_user_watches") / 4) throw new Error("Too many folders");
      for (const [position, folder] of added.entries()) {
        if (position % FOLDERS_PER_TURN === 0) await watchBarrier();
        if (epoch !== this.#epoch) return true;
        const watcher = watch(folder, { persistent: false }, (type, name) => this.#hear(folder, type, name));
        this.#watchers.set(
          folder,
          watcher.on("error", () => this.close()),
        );
      }
      this.complete = true;
      return true;
    } catch {
      this.close();
      return false;
    }
  }

  close(): void {
    this.#epoch++;
    this.complete = false;
    FolderWatch.#all.delete(this);
    this.#closeWatchers();
  }

  #closeWatchers(): void {
    const count = this.#watchers.size;
    for (const watcher of this.#watchers.values()) watcher.close();
    this.#watchers.clear();
    // Each closed watcher queues an event that Node does not pass on.
    FolderWatch.#spend(count);
  }

  #hear(folder: string, type: string, name: string | null): void {
    const path = join(folder, name ?? "");
    // A watcher stays with its folder's inode, so one that was moved or made anew is no longer covered.
    if (type === "rename" && (this.#watchers.has(path) || name === basename(folder))) this.close();
    this.#onEvent?.(path, type === "change");
    FolderWatch.#spend(1);
  }

  static #spend(events: number): void {
    FolderWatch.#eventsLeft -= events;
    if (FolderWatch.#eventsLeft < 0) for (const each of FolderWatch.#all) each.close();
  }
}
