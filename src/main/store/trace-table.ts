import type { StoredTrace, TraceQuery } from "../../common/trace.js";
import type { Sql, Store } from "./store.js";

const TRACES_PER_READ = 100;

/** A later report of the same turn takes the place of the earlier one. */
export function saveTrace(sql: Sql, trace: StoredTrace): void {
  const values = [trace.turn, trace.scope, trace.session, trace.startedAt, JSON.stringify(trace)];
  sql.run("INSERT OR REPLACE INTO traces (turn, scope, session, started_at, trace) VALUES (?, ?, ?, ?, ?)", ...values);
}

export function pruneTraces(sql: Sql, before: number, keep: number): void {
  sql.run("DELETE FROM traces WHERE started_at < ?", before);
  sql.run("DELETE FROM traces WHERE id <= (SELECT id FROM traces ORDER BY id DESC LIMIT 1 OFFSET ?)", keep);
}

/** The turn that ended last comes first. */
export function selectTraces(sql: Sql, since: number, { scopes, session, limit = 1 }: TraceQuery): StoredTrace[] {
  const rows = sql.all<{ trace: string }>(
    `SELECT trace FROM traces
     WHERE +started_at >= ?1 AND (?2 IS NULL OR scope IN (SELECT value FROM json_each(?2))) AND (?3 IS NULL OR session = ?3)
     ORDER BY id DESC LIMIT ?4`,
    since,
    scopes ? JSON.stringify(scopes) : null,
    session ?? null,
    limit,
  );
  return rows.map((row) => JSON.parse(row.trace));
}

/** The traces of the turns that began at `since` or later, a few at a time. */
export function scanTraces(store: Store, since: number): AsyncIterable<StoredTrace[]> {
  const query = "SELECT trace FROM traces WHERE id >= ? AND id < ? AND +started_at >= ?";
  return store.scan("traces", TRACES_PER_READ, (sql, { first, end }) =>
    sql.all<{ trace: string }>(query, first, end, since).map((row): StoredTrace => JSON.parse(row.trace)),
  );
}
