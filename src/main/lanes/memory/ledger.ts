import { isDeepStrictEqual } from "node:util";
import type { Memory } from "../../../common/memory.js";
import * as table from "../../store/memories.js";
import { forgetItems } from "../../store/replay-journal.js";
import type { Sql } from "../../store/store.js";
import type { LaneContext } from "../context.js";
import { HermesFiles } from "./hermes-files.js";
import { type MemoryRecord, toMemory } from "./record.js";

export interface Changes {
  save?: MemoryRecord[];
  /** Keys. */
  remove?: string[];
}

/** Saves a record, and gives the memory that it replaces. */
function save(sql: Sql, record: MemoryRecord): table.StoredMemory[] {
  const memory = toMemory(record);
  const old = table.memoriesWithId(sql, memory.id, memory.scope);
  const same = old.find(({ text }) => text === memory.text);
  // Saving a text again keeps what the record leaves unsaid.
  const { savedAt = (same ?? memory).savedAt, metadata = (same ?? memory).metadata } = record;
  if (savedAt === same?.savedAt && isDeepStrictEqual(metadata, same.metadata)) return [];
  table.deleteMemories(sql, old);
  table.insertMemory(sql, { ...memory, savedAt, metadata });
  return same ? [] : old;
}

function staleAmong(copies: table.StoredMemory[], current: Memory[]): table.StoredMemory[] {
  const ids = new Set(current.map(({ id }) => id));
  return copies.filter(({ id }) => !ids.has(id));
}

/** Every change to the memories, so that whatever is deleted also leaves the conversations that hold it. */
export class Ledger {
  constructor(private readonly context: LaneContext) {}

  /** Applies all of the changes to Talaria's store, or none. */
  async change({ save: records = [], remove = [] }: Changes): Promise<void> {
    const gone = await this.context.store.write((sql) => {
      const removed =
        remove.length > 0 ? table.memoriesBy(sql, "key", remove).filter(({ source }) => source === "store") : [];
      table.deleteMemories(sql, removed);
      return [...removed, ...records.flatMap((record) => save(sql, record))];
    });
    await this.#withdraw(gone);
  }

  /** Deletes memories wherever they live. */
  async forget(memories: Memory[]): Promise<void> {
    const keys = memories.map(({ key }) => key);
    await this.change({ remove: keys });
    new HermesFiles(this.context.config).remove(new Set(keys));
    await this.followFiles();
  }

  /** Makes the store's copy of MEMORY.md and USER.md current. */
  async followFiles(): Promise<void> {
    const { config, store } = this.context;
    if (config.configFile === undefined) return;
    const seen = new HermesFiles(config);
    const stale = await store.read((sql) =>
      table.filesDigest(sql) === seen.digest() ? undefined : staleAmong(table.fileMemories(sql), seen.memories()),
    );
    if (!stale) return;
    // First, so that a deletion counts even on a full disk.
    await this.#withdraw(stale);
    await store.write((sql) => {
      // Read again under the lock, or another process's newer copy could be overwritten.
      const files = new HermesFiles(config);
      const current = files.memories();
      table.deleteMemories(sql, staleAmong(table.fileMemories(sql), current));
      for (const memory of current) {
        if (table.memoriesWithId(sql, memory.id, memory.scope).length === 0) table.insertMemory(sql, memory);
      }
      table.setFilesDigest(sql, files.digest());
    });
    if (stale.length > 0) store.flush();
  }

  async #withdraw(gone: Memory[]): Promise<void> {
    if (gone.length === 0) return;
    await forgetItems(this.context.config.home, new Set(gone.map(({ key }) => key)));
    this.context.store.flush();
  }
}
