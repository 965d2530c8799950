import { existsSync } from "node:fs";
import * as v from "valibot";
import { type Caller, OWNER_SCOPE, type Scopes, scopesOf } from "../../../common/caller.js";
import { TalariaError } from "../../../common/errors.js";
import type * as Api from "../../../common/memory.js";
import { validate, wholeNumber } from "../../../common/validate.js";
import * as table from "../../store/memories.js";
import type { Lane, LaneContext } from "../context.js";
import { Ledger } from "./ledger.js";
import { Recaller, type Search } from "./recaller.js";
import { metadata, name, recordSchema, time, toMemory } from "./record.js";

const MAX_RESULTS = 200;
/** Each batch is one transaction, short enough for other processes to wait out. */
const IMPORT_BATCH = 2000;
/** The most that Hermes's memory tool is shown: of the newest entries, and of those that hold each text it seeks. */
const TOOL_ENTRIES = 20;
const PREPARED_SCOPES = 16;
const MODEL_WAIT_MS = 5000;

const scopes = v.optional(v.pipe(v.array(name), v.maxLength(1000)));
const filterFields = { since: v.optional(time), until: v.optional(time), metadata: v.optional(metadata) };
const questionFields = {
  ...filterFields,
  prompt: v.string(),
  previousPrompt: v.optional(v.string()),
  previousReply: v.optional(v.string()),
  limit: v.optional(wholeNumber(0, MAX_RESULTS)),
};
const recallSchema = v.object({ ...questionFields, scope: name });
const searchSchema = v.object({ ...questionFields, scopes });
const listSchema = v.object({
  ...filterFields,
  scopes,
  storeOnly: v.optional(v.boolean()),
  offset: v.optional(wholeNumber(0)),
  limit: v.optional(wholeNumber(0)),
  oldestFirst: v.optional(v.boolean()),
});
const forgetSchema = v.object({ ids: v.array(name), scopes });

function withoutSerial({ serial: _, ...memory }: table.StoredMemory): Api.Memory {
  return memory;
}

export class MemoryLane implements Lane {
  readonly #ledger: Ledger;
  readonly #recaller: Recaller;
  /** Saved to, and not yet indexed. A command that only saves never loads the model. */
  readonly #unprepared = new Set<string>();

  constructor(readonly context: LaneContext) {
    this.#ledger = new Ledger(context);
    this.#recaller = new Recaller(context);
  }

  async remember(args: Api.RememberArgs): Promise<{ id: string }> {
    this.context.config.requireOn("memory");
    const record = validate(recordSchema, args);
    await this.#ledger.change({ save: [record] });
    this.#unprepared.add(record.scope);
    return { id: toMemory(record).id };
  }

  async recall(args: Api.RecallArgs): Promise<Api.Recalled[]> {
    const { scope, ...question } = validate(recallSchema, args);
    const found = await this.search({ ...question, scopes: [scope] });
    return found.map(({ id, text, score }) => ({ id, text, score }));
  }

  /** The relevant memories of several scopes, or by default of all. */
  async search(args: Api.SearchMemoriesArgs, modelWaitMs = MODEL_WAIT_MS): Promise<Api.ScoredMemory[]> {
    const { config } = this.context;
    config.requireOn("memory");
    const { scopes, since, until, metadata, limit, ...question } = validate(searchSchema, args);
    await this.#ledger.followFiles();
    return this.#rank({
      ...question,
      modelWaitMs,
      scopes: scopes ?? (await this.scopes()).map(({ scope }) => scope),
      limit: limit ?? config.settings.memory.max_entries,
      filter: (since ?? until ?? metadata) === undefined ? undefined : { since, until, metadata },
    });
  }

  /** What a turn adds: the relevant memories, less those that its system prompt holds. */
  async forTurn(args: Api.TurnRecallArgs): Promise<Api.ScoredMemory[]> {
    const { caller, exclude = [], systemPrompt = "", ...question } = args;
    const { settings } = this.context.config;
    const { max_entries } = settings.memory;
    const limit = Math.min(MAX_RESULTS, max_entries + exclude.length);
    const found = await this.search(
      { ...question, scopes: this.scopesOf(caller).read, limit },
      settings.guidance.deadline_ms / 2,
    );
    return found
      .filter(({ key }) => !exclude.includes(key))
      .slice(0, max_entries)
      .filter(({ text, source }) => source === "store" || !systemPrompt.includes(text));
  }

  /** The memories that still exist among `keys`. */
  async byKeys(keys: string[]): Promise<Api.Memory[]> {
    await this.#ledger.followFiles();
    return (await this.context.store.read((sql) => table.memoriesBy(sql, "key", keys))).map(withoutSerial);
  }

  /** The newest first. Like forgetting and exporting, this works with the lane off. */
  async list(args: Api.ListMemoriesArgs = {}): Promise<{ memories: Api.Memory[]; total: number }> {
    const query = validate(listSchema, args);
    if (!query.storeOnly) await this.#ledger.followFiles();
    return this.context.store.read((sql) => ({
      memories: table.listMemories(sql, query, query).map(withoutSerial),
      total: table.countMemories(sql, query),
    }));
  }

  scopes(): Promise<{ scope: string; size: number }[]> {
    return this.context.store.read(table.listScopes);
  }

  scopesOf(caller: Caller): Scopes {
    return scopesOf(caller, this.context.config.settings);
  }

  /** How many memories would be out of Hermes's reach without Talaria. */
  async countStoreOnly(): Promise<number> {
    const { store } = this.context;
    return existsSync(store.path) ? store.read((sql) => table.countMemories(sql, { storeOnly: true })) : 0;
  }

  /** Deletes the memories with these ids or keys, from Hermes's files too. If one is not found, none is deleted. */
  async forget(args: { ids: string[]; scopes?: string[] }): Promise<Api.Memory[]> {
    const { ids, scopes } = validate(forgetSchema, args);
    await this.#ledger.followFiles();
    const memories = await this.context.store.read((sql) =>
      [...new Set(ids)].map((id) => {
        const named = [...table.memoriesWithId(sql, id), ...table.memoriesBy(sql, "key", [id])];
        const [first, ...others] = named.filter(({ scope }) => scopes?.includes(scope) ?? true);
        if (!first) throw new TalariaError("not_found", `There is no memory with the id ${id}`);
        if (others.every(({ key }) => key === first.key)) return withoutSerial(first);
        throw new TalariaError("invalid_argument", `Several scopes have a memory with the id ${id}. Name the scope`);
      }),
    );
    await this.#ledger.forget(memories);
    return memories;
  }

  /** Saves records after checking them all. Importing the same ones again changes nothing. */
  async import(records: Api.RememberArgs[]): Promise<{ imported: number }> {
    const valid = validate(v.array(recordSchema), records);
    for (let start = 0; start < valid.length; start += IMPORT_BATCH) {
      await this.#ledger.change({ save: valid.slice(start, start + IMPORT_BATCH) });
    }
    for (const { scope } of valid) this.#unprepared.add(scope);
    this.context.store.flush();
    return { imported: valid.length };
  }

  /** Gets ready for a conversation. It rejects unless recall can stand in for Hermes's files. */
  async prepareFor(caller: Caller): Promise<void> {
    this.context.config.requireOn("memory");
    await this.#ledger.followFiles();
    this.#recaller.prepare(this.scopesOf(caller).read);
  }

  /** What Hermes's memory tool may edit for a caller: the newest entries, and any that hold one of `needles`. */
  async toolEntries(caller: Caller, needles: string[]): Promise<Api.ToolEntries> {
    this.context.config.requireOn("memory");
    const { write } = this.scopesOf(caller);
    const found = await this.context.store.read((sql) =>
      [undefined, ...needles].flatMap((contains) =>
        table.listMemories(
          sql,
          { scopes: this.editableBy(caller), storeOnly: true, contains },
          { limit: TOOL_ENTRIES },
        ),
      ),
    );
    found.sort((a, b) => a.serial - b.serial);
    return {
      mayWrite: write !== undefined,
      isOwner: write === OWNER_SCOPE,
      entries: [...new Set(found.map(({ text }) => text))],
    };
  }

  /** Applies the part of a memory tool call that falls to the store. */
  async editForTool(caller: Caller, { add, remove }: { add: string[]; remove: string[] }): Promise<void> {
    const { write } = this.scopesOf(caller);
    await this.#ledger.change({
      save: add.map((text) => validate(recordSchema, { scope: write, text })),
      remove: this.editableBy(caller).flatMap((scope) => remove.map((text) => toMemory({ scope, text }).key)),
    });
    this.context.store.flush();
  }

  /** Everyone reads what the profile shares, but only the owner changes it. */
  editableBy(caller: Caller): string[] {
    const { read, write } = this.scopesOf(caller);
    return write === OWNER_SCOPE ? read : read.filter((scope) => scope === write);
  }

  /** Indexes and embeds the named scopes, or by default the largest and those that were saved to. */
  async settled(only?: string[]): Promise<void> {
    const { config, store } = this.context;
    if (config.isOn("memory") && existsSync(store.path)) {
      // A fault of the store is for the next call that needs it to report.
      const known = await this.#ledger
        .followFiles()
        .then(() => this.scopes())
        .catch(() => []);
      const largest = known.sort((a, b) => b.size - a.size).slice(0, PREPARED_SCOPES);
      this.#recaller.prepare(only ?? [...this.#unprepared, ...largest.map(({ scope }) => scope)]);
      if (!only) this.#unprepared.clear();
    }
    await this.#recaller.settled();
  }

  async close(): Promise<void> {
    this.#recaller.close();
  }

  async #rank(search: Search): Promise<Api.ScoredMemory[]> {
    // Twice as many, since one text may be saved under several ids.
    const hits = await this.#recaller.search({ ...search, limit: search.limit * 2 });
    const serials = hits.map(({ serial }) => serial);
    const rows = await this.context.store.read((sql) => table.memoriesBy(sql, "serial", serials));
    const found = hits.flatMap(({ serial, score, weak }) => {
      const row = rows.find((candidate) => candidate.serial === serial && search.scopes.includes(candidate.scope));
      return row ? [{ ...withoutSerial(row), score, weak }] : [];
    });
    return found
      .filter(({ text }, position) => found.findIndex((first) => first.text === text) === position)
      .slice(0, search.limit);
  }
}
