import type { Memory, Metadata } from "../../common/memory.js";
import type { Sql } from "./store.js";

export interface StoredMemory extends Memory {
  serial: number;
}

export interface Selection {
  scopes?: string[];
  storeOnly?: boolean;
  since?: number;
  until?: number;
  metadata?: Metadata;
  /** A part of the text, in the same letter case. */
  contains?: string;
}

export interface Page {
  offset?: number;
  limit?: number;
  oldestFirst?: boolean;
}

type Clause = [condition: string, ...values: (string | number)[]];

const HAS_METADATA = `NOT EXISTS (SELECT 1 FROM json_each(?) wanted WHERE NOT EXISTS (
  SELECT 1 FROM json_each(metadata) held WHERE (held.key, held.type, held.atom) IS (wanted.key, wanted.type, wanted.atom)))`;

function among(column: string, values: readonly (string | number)[]): Clause {
  return [`${column} IN (SELECT value FROM json_each(?))`, JSON.stringify(values)];
}

function matching({ scopes, storeOnly, since, until, metadata, contains }: Selection): Clause {
  const clauses: Clause[] = [["1"]];
  if (scopes) clauses.push([`scope IN (${scopes.map(() => "?")})`, ...scopes]);
  if (storeOnly) clauses.push(["source = 'store'"]);
  if (since !== undefined) clauses.push(["saved_at >= ?", since]);
  if (until !== undefined) clauses.push(["saved_at < ?", until]);
  if (metadata) clauses.push([HAS_METADATA, JSON.stringify(metadata)]);
  if (contains !== undefined) clauses.push(["instr(text, ?)", contains]);
  return [clauses.map(([condition]) => condition).join(" AND "), ...clauses.flatMap(([, ...values]) => values)];
}

function select(sql: Sql, [condition, ...values]: Clause): StoredMemory[] {
  const columns = "serial, key, scope, id, text, source, saved_at AS savedAt, metadata";
  return sql
    .all<Omit<StoredMemory, "metadata"> & { metadata: string }>(
      `SELECT ${columns} FROM memories WHERE ${condition}`,
      ...values,
    )
    .map((row) => ({ ...row, metadata: JSON.parse(row.metadata) }));
}

export function listMemories(sql: Sql, selection: Selection, page: Page = {}): StoredMemory[] {
  const [condition, ...values] = matching(selection);
  const order = `ORDER BY serial ${page.oldestFirst ? "ASC" : "DESC"} LIMIT ? OFFSET ?`;
  return select(sql, [`${condition} ${order}`, ...values, page.limit ?? -1, page.offset ?? 0]);
}

export function countMemories(sql: Sql, selection: Selection): number {
  const [condition, ...values] = matching(selection);
  return (
    sql.all<{ count: number }>(`SELECT count(*) AS count FROM memories WHERE ${condition}`, ...values)[0]?.count ?? 0
  );
}

export function selectSerials(sql: Sql, selection: Selection): number[] {
  const [condition, ...values] = matching(selection);
  const [row] = sql.all<{ list: string }>(
    `SELECT json_group_array(serial) AS list FROM memories WHERE ${condition}`,
    ...values,
  );
  return JSON.parse(row?.list ?? "[]");
}

export function memoriesBy(sql: Sql, column: "key" | "serial", values: readonly (string | number)[]): StoredMemory[] {
  return select(sql, among(column, values));
}

export function memoriesWithId(sql: Sql, id: string, scope?: string): StoredMemory[] {
  if (scope !== undefined) return select(sql, ["scope = ? AND id = ?", scope, id]);
  return select(sql, ["scope IN (SELECT scope FROM memory_scopes) AND id = ?", id]);
}

export function fileMemories(sql: Sql): StoredMemory[] {
  return select(sql, ["source != 'store'"]);
}

export function insertMemory(sql: Sql, { key, scope, id, source, savedAt, metadata, text }: Memory): void {
  const query = "INSERT INTO memories (key, scope, id, source, saved_at, metadata, text) VALUES (?, ?, ?, ?, ?, ?, ?)";
  sql.run(query, key, scope, id, source, savedAt, JSON.stringify(metadata), text);
}

export function deleteMemories(sql: Sql, memories: readonly StoredMemory[]): void {
  for (const { serial } of memories) sql.run("DELETE FROM memories WHERE serial = ?", serial);
}

export function listScopes(sql: Sql): { scope: string; size: number }[] {
  return sql.all("SELECT scope, size FROM memory_scopes ORDER BY scope");
}

export function filesDigest(sql: Sql): string {
  return sql.all<{ digest: string }>("SELECT digest FROM memory_files")[0]?.digest ?? "";
}

export function setFilesDigest(sql: Sql, digest: string): void {
  sql.run("REPLACE INTO memory_files (rowid, digest) VALUES (1, ?)", digest);
}
