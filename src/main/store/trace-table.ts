import type { LaneLatency, StoredTrace, TraceQuery } from "../../common/trace.js";
import type { Sql } from "./store.js";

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

export function selectLatency(sql: Sql, since: number, bucketMs: number): LaneLatency[] {
  return sql.all(
    `WITH calls AS (
       SELECT CAST((started_at + (value ->> 'startMs')) / ?2 AS INTEGER) * ?2 AS at, value ->> 'lane' AS lane, value ->> 'ms' AS ms
       FROM traces, json_each(trace, '$.calls') WHERE started_at >= ?1
     ), ranked AS (
       SELECT *, cume_dist() OVER (PARTITION BY at, lane ORDER BY ms) AS share FROM calls WHERE ms IS NOT NULL
     )
     SELECT at, lane, count(*) AS calls, min(ms) FILTER (WHERE share >= 0.5) AS medianMs,
       min(ms) FILTER (WHERE share >= 0.95) AS p95Ms
     FROM ranked GROUP BY at, lane ORDER BY at, lane`,
    since,
    bucketMs,
  );
}
