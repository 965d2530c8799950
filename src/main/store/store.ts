import { statSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { type Failure, systemCode, TalariaError, toFailure } from "../../common/errors.js";
import { Connection, isWritable, type Sql } from "./connection.js";
import { toStoreError } from "./faults.js";

export type { Sql };

const LOCK_WAIT_MS = 5000;
const LOCK_POLL_MS = 4;
const MAX_WAITING_WRITES = 4096;

/** The ids from `first` up to, but not including, `end`. */
export interface Slice {
  first: number;
  end: number;
}

export interface StoreHealth {
  ok: boolean;
  path: string;
  bytes: number;
  problem?: Failure;
}

/** The profile's SQLite file, opened on first use. It waits for locks off the event loop. */
export class Store {
  readonly path: string;
  #connection: Connection | undefined;
  #inode: number | undefined;
  /** Once damage is seen, nothing more is written until the file changes. */
  #damage: { error: TalariaError; changedAt: number | undefined } | undefined;
  #waitingWrites = 0;
  #lastWrite: Promise<unknown> = Promise.resolve();
  #closed = false;

  constructor(home: string) {
    this.path = join(home, "talaria.db");
  }

  /** Runs `work`, which must be synchronous, on one snapshot. */
  read<Result>(work: (sql: Sql) => Result): Promise<Result> {
    return this.#whenUnlocked(() => this.#open().transaction("DEFERRED", work), performance.now());
  }

  /** Reads a whole table, `size` ids at a time, and lets other work run in between. */
  async *scan<Row>(table: string, size: number, work: (sql: Sql, slice: Slice) => Row[]): AsyncIterable<Row[]> {
    const query = `SELECT (SELECT min(id) FROM ${table}) AS low, (SELECT max(id) + 1 FROM ${table}) AS high`;
    const [ids] = await this.read((sql) => sql.all<Record<"low" | "high", number | null>>(query));
    for (let first = ids?.low ?? 0; first < (ids?.high ?? 0); first += size) {
      yield await this.read((sql) => work(sql, { first, end: first + size }));
      await nextTurn();
    }
  }

  /** Runs `work`, which must be synchronous, in one transaction. Writes commit in the order of their calls. */
  async write<Result>(work: (sql: Sql) => Result): Promise<Result> {
    const commit = (): Result => {
      const connection = this.#open();
      if (this.#damage) throw this.#damage.error;
      return connection.transaction("IMMEDIATE", work);
    };
    if (this.#waitingWrites === 0) {
      const done = this.#attempt(commit, true);
      if (done) return done.result;
    }
    if (this.#waitingWrites >= MAX_WAITING_WRITES) throw new TalariaError("store_locked", `${this.path} is locked`);
    const since = performance.now();
    this.#waitingWrites++;
    const written = this.#lastWrite.then(() => this.#whenUnlocked(commit, since)).finally(() => this.#waitingWrites--);
    this.#lastWrite = written.catch(() => undefined);
    return written;
  }

  /** Syncs the log into the file and empties it, so that deleted text is in neither. A busy store does so later. */
  flush(): void {
    if (this.#damage) return;
    try {
      this.#connection?.all("PRAGMA wal_checkpoint(TRUNCATE)");
    } catch {
      // What was committed is safe in the log.
    }
  }

  /** Reads every page and tries a write. A store that does not exist yet is healthy, and is not made. */
  async check(): Promise<StoreHealth> {
    const { path } = this;
    const bytes = statSync(path, { throwIfNoEntry: false })?.size;
    if (bytes === undefined) return { ok: true, path, bytes: 0 };
    try {
      await this.read(() => this.#connection?.verify("integrity_check"));
      await this.write((sql) => sql.run("DELETE FROM memories WHERE 0"));
      return { ok: true, path, bytes };
    } catch (error) {
      return { ok: false, path, bytes, problem: toFailure(error) };
    }
  }

  close(): void {
    this.#closed = true;
    // libsql keeps the file open until its statements are collected, so closing does not empty the log.
    this.flush();
    this.#disconnect();
  }

  async #whenUnlocked<Result>(work: () => Result, since: number): Promise<Result> {
    for (;;) {
      const done = this.#attempt(work, performance.now() - since < LOCK_WAIT_MS);
      if (done) return done.result;
      await sleep(LOCK_POLL_MS * Math.random());
    }
  }

  #attempt<Result>(work: () => Result, mayWait: boolean): { result: Result } | undefined {
    try {
      return { result: work() };
    } catch (thrown) {
      const error = toStoreError(thrown, this.path);
      const code = systemCode(error);
      if (code === "store_locked" && mayWait) return undefined;
      if (code === "store_damaged") {
        const changedAt = statSync(this.path, { throwIfNoEntry: false })?.ctimeMs;
        this.#damage = { error: error as TalariaError, changedAt };
      }
      // SQLite decides at opening whether it may write.
      if (code === "store_unwritable") this.#disconnect();
      throw error;
    }
  }

  #open(): Connection {
    if (this.#closed) throw new TalariaError("closed", "The engine is closed");
    const file = statSync(this.path, { throwIfNoEntry: false });
    // A write to a file that was moved away or deleted would be lost.
    if (file?.ino !== this.#inode || (this.#damage && file?.ctimeMs !== this.#damage.changedAt)) {
      this.#disconnect();
      this.#damage = undefined;
    }
    if (this.#connection?.isReadOnly && isWritable(this.path)) this.#disconnect();
    if (!this.#connection) {
      this.#connection = new Connection(this.path);
      this.#inode = statSync(this.path).ino;
    }
    return this.#connection;
  }

  #disconnect(): void {
    this.#connection?.close();
    this.#connection = undefined;
  }
}
