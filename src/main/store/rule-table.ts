import type { Rule } from "../../common/guidance.js";
import type { Sql } from "./store.js";

const COLUMNS = "id, scope, text, source, platform, session, created_at AS createdAt, used_at AS usedAt";
const AMONG = "IN (SELECT value FROM json_each(?))";

/** Oldest first. Without `scopes`, everyone's. */
export function selectRules(sql: Sql, scopes?: readonly string[]): Rule[] {
  const order = "ORDER BY created_at, rowid";
  if (!scopes) return sql.all(`SELECT ${COLUMNS} FROM rules ${order}`);
  return sql.all(`SELECT ${COLUMNS} FROM rules WHERE scope ${AMONG} ${order}`, JSON.stringify(scopes));
}

export function insertRule(sql: Sql, rule: Rule): void {
  const { id, scope, text, source, platform, session, createdAt, usedAt } = rule;
  const values = [id, scope, text, source, platform, session, createdAt, usedAt];
  sql.run("INSERT OR REPLACE INTO rules VALUES (?, ?, ?, ?, ?, ?, ?, ?)", ...values);
}

export function deleteRules(sql: Sql, ids: string[]): void {
  sql.run(`DELETE FROM rules WHERE id ${AMONG}`, JSON.stringify(ids));
}

export function markRulesUsed(sql: Sql, ids: string[], at: number): void {
  sql.run(`UPDATE rules SET used_at = ? WHERE id ${AMONG}`, at, JSON.stringify(ids));
}

export function selectStyleTally<Tally>(sql: Sql, scope: string): Tally | undefined {
  const [row] = sql.all<{ tally: string }>("SELECT tally FROM style_tallies WHERE scope = ?", scope);
  return row && JSON.parse(row.tally);
}

export function saveStyleTally(sql: Sql, scope: string, tally: unknown): void {
  sql.run("INSERT OR REPLACE INTO style_tallies VALUES (?, ?)", scope, JSON.stringify(tally));
}
