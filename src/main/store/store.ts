import { closeSync, mkdirSync, openSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type Libsql from "libsql";
import { TalariaError, toFailure } from "../../common/errors.js";
import { MIGRATIONS } from "./migrations/all.js";

const LOCK_WAIT_MS = 5000;

type Value = string | number | bigint | Buffer | null;

export interface Sql {
  all<Row>(query: string, ...values: Value[]): Row[];
  /** Returns the number of rows changed. */
  run(query: string, ...values: Value[]): number;
}

/** The profile's SQLite file, opened on first use. It waits for locks off the event loop. */
export class Store {
  readonly path: string;
  #database: Libsql.Database | undefined;
  readonly #statements = new Map<string, Libsql.Statement<unknown[]>>();
  readonly #sql: Sql = {
    all: <Row>(query: string, ...values: Value[]) => this.#prepare(query).all(values) as Row[],
    run: (query, ...values) => this.#prepare(query).run(values).changes,
  };

  constructor(private readonly home: string) {
    this.path = join(home, "talaria.db");
  }

  read<Result>(work: (sql: Sql) => Result): Promise<Result> {
    return this.#whenUnlocked(() => work(this.#sql));
  }

  /** Runs `work`, which must be synchronous, in one transaction. */
  write<Result>(work: (sql: Sql) => Result): Promise<Result> {
    return this.#whenUnlocked(() => this.#open().transaction(work).immediate(this.#sql) as Result);
  }

  close(): void {
    this.#statements.clear();
    this.#database?.close();
    this.#database = undefined;
  }

  async #whenUnlocked<Result>(work: () => Result): Promise<Result> {
    const giveUpAt = performance.now() + LOCK_WAIT_MS;
    for (;;) {
      try {
        return work();
      } catch (error) {
        if (!/database is locked/.test(toFailure(error).message)) throw error;
        if (performance.now() > giveUpAt) throw new TalariaError("store_locked", `${this.path} is locked`);
        await sleep(5);
      }
    }
  }

  #prepare(query: string): Libsql.Statement<unknown[]> {
    const statement = this.#statements.get(query) ?? this.#open().prepare(query);
    this.#statements.set(query, statement);
    return statement;
  }

  #open(): Libsql.Database {
    if (this.#database) return this.#database;
    mkdirSync(this.home, { recursive: true, mode: 0o700 });
    closeSync(openSync(this.path, "a", 0o600));
    const Database: typeof Libsql = createRequire(import.meta.url)("libsql");
    const database = new Database(this.path);
    database.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON");
    database
      .transaction(() => {
        const { user_version: version } = database.prepare("PRAGMA user_version").get() as { user_version: number };
        for (const migration of MIGRATIONS.slice(version)) database.exec(migration);
        if (version < MIGRATIONS.length) database.exec(`PRAGMA user_version = ${MIGRATIONS.length}`);
      })
      .immediate();
    this.#database = database;
    return database;
  }
}
