import { accessSync, closeSync, constants, existsSync, mkdirSync, openSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import type Libsql from "libsql";
import { systemCode, TalariaError } from "../../common/errors.js";
import { damaged, unwritable } from "./faults.js";
import { MIGRATIONS } from "./migrations.js";
import { restoreRow, toStored, type Value } from "./values.js";

// A check reads every page, so a larger store's damage shows when a page is first used, or to `talaria doctor`.
const MAX_BYTES_CHECKED_ON_OPEN = 8 * 2 ** 20;
const MAX_STATEMENTS = 256;

export interface Sql {
  all<Row>(query: string, ...values: Value[]): Row[];
  /** Returns the number of rows changed. */
  run(query: string, ...values: Value[]): number;
}

function create(path: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    // Never open a file that exists: closing it would drop the locks of this process's other connections.
    closeSync(openSync(path, "wx", 0o600));
  } catch (error) {
    if (!(systemCode(error) === "EEXIST" && (error as NodeJS.ErrnoException).path === path)) {
      throw unwritable(path, error as Error);
    }
  }
}

/** Whether SQLite may write the store, and make its files beside it. */
export function isWritable(path: string): boolean {
  return [dirname(path), path, `${path}-wal`, `${path}-shm`].every((file) => {
    try {
      accessSync(file, constants.W_OK);
      return true;
    } catch (error) {
      return systemCode(error) === "ENOENT";
    }
  });
}

/** WAL mode makes files beside the store even to read it, which SQLite's `immutable` mode does not. */
function readOnlyAddress(path: string): string {
  return `${pathToFileURL(path)}?${existsSync(`${path}-wal`) ? "mode=ro" : "immutable=1"}`;
}

/** An open store, at this release's version. */
export class Connection implements Sql {
  readonly isReadOnly: boolean;
  readonly #isAttached: boolean;
  readonly #database: Libsql.Database;
  readonly #statements = new Map<string, Libsql.Statement<unknown[]>>();

  constructor(private readonly path: string) {
    if (!statSync(path, { throwIfNoEntry: false })) create(path);
    const file = statSync(path);
    if (!file.isFile()) throw damaged(path, "it is not a file");
    accessSync(path, constants.R_OK);
    const Database: typeof Libsql = createRequire(import.meta.url)("libsql");
    this.isReadOnly = !isWritable(path);
    // libsql keeps a closed connection's files open until its statements are collected, and new connections would share
    // a read-only `-shm` file. An attached store can be let go at once.
    this.#database = new Database(this.isReadOnly ? ":memory:" : path);
    try {
      if (this.isReadOnly) this.run("ATTACH ? AS store", readOnlyAddress(path));
      this.#isAttached = this.isReadOnly;
      this.#prepareForUse(file.size);
    } catch (error) {
      this.close();
      throw error;
    }
  }

  all<Row>(query: string, ...values: Value[]): Row[] {
    const rows = this.#statement(query).all(values.map(toStored)) as Record<string, unknown>[];
    rows.forEach(restoreRow);
    return rows as Row[];
  }

  run(query: string, ...values: Value[]): number {
    return this.#statement(query).run(values.map(toStored)).changes;
  }

  transaction<Result>(mode: "DEFERRED" | "IMMEDIATE", work: (sql: Sql) => Result): Result {
    this.#database.exec(`BEGIN ${mode}`);
    try {
      // Another process may have been updated since this one opened the store.
      this.#version();
      const result = work(this);
      this.#database.exec("COMMIT");
      return result;
    } catch (error) {
      // A full disk has ended the transaction already.
      if (this.#database.inTransaction) this.#database.exec("ROLLBACK");
      throw error;
    }
  }

  verify(check: "quick_check" | "integrity_check"): void {
    const finding = this.#pragma(`${check}(1)`);
    if (finding !== "ok") throw damaged(this.path, String(finding).replace(/\s+/g, " "));
  }

  close(): void {
    if (this.#isAttached) this.run("DETACH store");
    this.#statements.clear();
    this.#database.close();
  }

  #prepareForUse(bytes: number): void {
    const version = this.transaction("DEFERRED", () => {
      if (bytes <= MAX_BYTES_CHECKED_ON_OPEN) this.verify("quick_check");
      const found = this.#version();
      if (found === 0 && this.all(`SELECT 1 FROM ${this.#schema}.sqlite_schema`).length > 0) {
        throw damaged(this.path, "it is another program's database");
      }
      return found;
    });
    this.#database.exec("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON");
    if (version === MIGRATIONS.length) return;
    if (this.isReadOnly) throw unwritable(this.path, new Error("it is readonly"));
    this.#database.exec("PRAGMA journal_mode = WAL");
    this.transaction("IMMEDIATE", () => {
      for (const migration of MIGRATIONS.slice(this.#version())) this.#database.exec(migration);
      this.#database.exec(`PRAGMA user_version = ${MIGRATIONS.length}`);
    });
  }

  #version(): number {
    const version = Number(this.#pragma("user_version"));
    if (version <= MIGRATIONS.length) return version;
    const versions = `version ${version}, and this one knows ${MIGRATIONS.length}`;
    throw new TalariaError("store_too_new", `The store ${this.path} is from a newer Talaria (${versions})`);
  }

  get #schema(): string {
    return this.isReadOnly ? "store" : "main";
  }

  #pragma(name: string): unknown {
    return Object.values(this.all<object>(`PRAGMA ${this.#schema}.${name}`)[0] ?? {})[0];
  }

  #statement(query: string): Libsql.Statement<unknown[]> {
    let statement = this.#statements.get(query);
    if (!statement) {
      if (this.#statements.size >= MAX_STATEMENTS) this.#statements.clear();
      statement = this.#database.prepare(query);
      this.#statements.set(query, statement);
    }
    return statement;
  }
}
