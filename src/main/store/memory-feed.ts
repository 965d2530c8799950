import type { Encoding, Vector } from "../../common/rank.js";
import type { Sql } from "./store.js";

// What an index reads to keep up with the memory tables.

export interface ScopeState {
  epoch: string;
  size: number;
  lastSerial: number;
}

/** The serials above `after`, up to and including `last`. */
export interface SerialRange {
  after: number;
  last: number;
}

export interface IndexRow {
  serial: number;
  savedAt: number;
  text: string;
}

export interface VectorRow {
  serial: number;
  vector: Vector;
}

const IN_RANGE = "scope = ? AND serial > ? AND serial <= ?";

export function scopeState(sql: Sql, scope: string): ScopeState | undefined {
  return sql.all<ScopeState>(
    "SELECT epoch, size, last_serial AS lastSerial FROM memory_scopes WHERE scope = ?",
    scope,
  )[0];
}

export function rowsIn(sql: Sql, scope: string, { after, last }: SerialRange, limit: number): IndexRow[] {
  const query = `SELECT serial, saved_at AS savedAt, text FROM memories WHERE ${IN_RANGE} ORDER BY serial LIMIT ?`;
  return sql.all(query, scope, after, last, limit);
}

export function countIn(sql: Sql, scope: string, { after, last }: SerialRange): number {
  return (
    sql.all<{ count: number }>(`SELECT count(*) AS count FROM memories WHERE ${IN_RANGE}`, scope, after, last)[0]
      ?.count ?? 0
  );
}

export function vectorsIn(sql: Sql, scope: string, { after, last }: SerialRange, model: string): VectorRow[] {
  const query = `SELECT serial, vector FROM memories JOIN memory_vectors USING (serial) WHERE ${IN_RANGE} AND model = ?`;
  return sql.all(query, scope, after, last, model);
}

export function lastVectorPosition(sql: Sql): number {
  return sql.all<{ last: number | null }>("SELECT max(position) AS last FROM memory_vectors")[0]?.last ?? 0;
}

export function vectorsSince(sql: Sql, scope: string, position: number, model: string): VectorRow[] {
  // CROSS JOIN keeps the order of the tables, so only the new vectors are visited.
  const tables = "memory_vectors CROSS JOIN memories USING (serial)";
  return sql.all(
    `SELECT serial, vector FROM ${tables} WHERE position > ? AND scope = ? AND model = ?`,
    position,
    scope,
    model,
  );
}

export function unembeddedAmong(sql: Sql, serials: number[], model: string): Omit<IndexRow, "savedAt">[] {
  const query = `SELECT serial, text FROM memories WHERE serial IN (SELECT value FROM json_each(?))
    AND NOT EXISTS (SELECT 1 FROM memory_vectors WHERE memory_vectors.serial = memories.serial AND model = ?)`;
  return sql.all(query, JSON.stringify(serials), model);
}

export function tokenSignsOf(sql: Sql, serials: number[], model: string): Map<number, Uint8Array> {
  const query = `SELECT serial, signs FROM memory_vectors JOIN memory_tokens USING (position)
    WHERE serial IN (SELECT value FROM json_each(?)) AND model = ?`;
  const rows = sql.all<{ serial: number; signs: Buffer }>(query, JSON.stringify(serials), model);
  return new Map(rows.map(({ serial, signs }) => [serial, signs]));
}

/** A memory that was deleted meanwhile gets none. Another model's is replaced. */
export function saveEncoding(sql: Sql, serial: number, { vector, tokenSigns }: Encoding, model: string): void {
  const query =
    "REPLACE INTO memory_vectors (serial, model, vector) SELECT serial, ?, ? FROM memories WHERE serial = ?";
  if (sql.run(query, model, Buffer.from(vector), serial) === 0) return;
  sql.run("INSERT INTO memory_tokens VALUES (last_insert_rowid(), ?)", Buffer.from(tokenSigns));
}
