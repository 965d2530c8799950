import type { LoggedDecision, LoggedRequest, SeenCatalogue, ToolUse, UsagePeriod } from "../../common/delivery.js";
import type { Sql, Store } from "./store.js";

const MAX_DECISIONS = 10_000;
const MAX_REQUESTS = 200_000;
/** About 5 ms of the event loop. */
const REQUESTS_PER_READ = 5000;

const FIGURES = [
  "toolTokens",
  "suppliedTokens",
  "systemTokens",
  "historyTokens",
  "savedTokens",
  "wouldSaveTokens",
  "inputTokens",
  "outputTokens",
  "cacheReadTokens",
  "cacheWriteTokens",
  "costUsd",
] as const;
const REQUEST_COLUMNS = ["at", "session", "entry", "model", ...FIGURES] as const;

/** Narrows a query to an entry point, and to one of its senders. */
export interface Audience {
  entry?: string;
  sender?: string;
}

export function addDecision(sql: Sql, decision: LoggedDecision): void {
  const query = "INSERT INTO slim_decisions (at, entry, decision) VALUES (?, ?, ?)";
  sql.run(query, decision.at, decision.entry, JSON.stringify(decision));
}

export function addRequest(sql: Sql, request: LoggedRequest): void {
  const query = `INSERT INTO slim_requests (${REQUEST_COLUMNS}) VALUES (${REQUEST_COLUMNS.map(() => "?")})`;
  sql.run(query, ...REQUEST_COLUMNS.map((column) => request[column]));
}

export function addCalls(sql: Sql, { at, session, entry }: LoggedRequest, sender: string, tools: string[]): void {
  const seen = "INSERT INTO slim_sessions VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET at = excluded.at";
  sql.run(seen, session, at, entry, sender);
  for (const tool of tools)
    sql.run("INSERT INTO slim_calls VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET calls = calls + 1", session, tool);
}

export function setCatalogue(sql: Sql, { entry, at, tools }: SeenCatalogue): void {
  sql.run("INSERT OR REPLACE INTO slim_catalogues VALUES (?, ?, ?)", entry, at, JSON.stringify(tools));
}

export function pruneRecords(sql: Sql, before: number): void {
  const newest = (table: string): string => `(SELECT max(id) FROM ${table})`;
  sql.run(`DELETE FROM slim_decisions WHERE at < ? OR id <= ${newest("slim_decisions")} - ?`, before, MAX_DECISIONS);
  sql.run(`DELETE FROM slim_requests WHERE at < ? OR id <= ${newest("slim_requests")} - ?`, before, MAX_REQUESTS);
  sql.run("DELETE FROM slim_sessions WHERE at < ?", before);
}

export function latestDecisions(sql: Sql, limit: number, entry?: string): LoggedDecision[] {
  const query = "SELECT decision FROM slim_decisions WHERE entry = coalesce(?, entry) ORDER BY id DESC LIMIT ?";
  return sql.all<{ decision: string }>(query, entry ?? null, limit).map((row) => JSON.parse(row.decision));
}

export function latestRequests(sql: Sql, limit: number, session?: string): LoggedRequest[] {
  const from = `SELECT ${REQUEST_COLUMNS} FROM slim_requests`;
  if (session === undefined) return sql.all(`${from} ORDER BY id DESC LIMIT ?`, limit);
  return sql.all(`${from} WHERE session = ? ORDER BY id DESC LIMIT ?`, session, limit);
}

export async function usageByPeriod(store: Store, since: number, periodMs: number): Promise<UsagePeriod[]> {
  const query = `SELECT ?1 + CAST((at - ?1) / ?2 AS INTEGER) * ?2 AS at, count(*) AS requests,
      ${FIGURES.map((figure) => `sum(${figure}) AS ${figure}`)}
    FROM slim_requests WHERE id >= ?3 AND id < ?4 AND +slim_requests.at >= ?1 GROUP BY 1`;
  const periods = new Map<number, UsagePeriod>();
  const slices = store.scan("slim_requests", REQUESTS_PER_READ, (sql, { first, end }) =>
    sql.all<UsagePeriod>(query, since, periodMs, first, end),
  );
  for await (const parts of slices) {
    for (const part of parts) {
      for (const figure of ["requests", ...FIGURES] as const) part[figure] += periods.get(part.at)?.[figure] ?? 0;
      periods.set(part.at, part);
    }
  }
  return [...periods.values()].sort((a, b) => a.at - b.at);
}

/** The calls of the latest `limit` conversations, most widely used first. */
export function toolUse(sql: Sql, { entry, sender }: Audience, limit: number): { sessions: number; tools: ToolUse[] } {
  const latest = `SELECT session FROM slim_sessions WHERE entry = coalesce(?, entry) AND sender = coalesce(?, sender)
                  ORDER BY at DESC LIMIT ?`;
  const values = [entry ?? null, sender ?? null, limit];
  const sessions = sql.all(latest, ...values).length;
  const rows = sql.all<{ name: string; calls: number; users: number }>(
    `SELECT tool AS name, sum(calls) AS calls, count(*) AS users FROM slim_calls WHERE session IN (${latest})
     GROUP BY tool ORDER BY users DESC, calls DESC, tool`,
    ...values,
  );
  return { sessions, tools: rows.map(({ name, calls, users }) => ({ name, calls, share: users / sessions })) };
}

/** The catalogue of the entry point, by default the CLI, or else the newest of any. */
export function latestCatalogue(sql: Sql, entry?: string): SeenCatalogue | undefined {
  const query = "SELECT entry, at, tools FROM slim_catalogues ORDER BY entry = ? DESC, at DESC LIMIT 1";
  const [row] = sql.all<{ entry: string; at: number; tools: string }>(query, entry ?? "cli");
  return row && { entry: row.entry, at: row.at, tools: JSON.parse(row.tools) };
}
