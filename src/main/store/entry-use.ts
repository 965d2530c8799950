import type { Sql } from "./store.js";

export interface EntryUse {
  entry: string;
  cacheReadTokens: number;
  wouldSaveTokens: number;
}

/** The entry points whose tools have been seen, the CLI first. */
export function listEntries(sql: Sql): string[] {
  const query = "SELECT entry FROM slim_catalogues WHERE entry != '' ORDER BY entry != 'cli', entry";
  return sql.all<{ entry: string }>(query).map(({ entry }) => entry);
}

export function useByEntry(sql: Sql): EntryUse[] {
  return sql.all(
    `SELECT entry, sum(cacheReadTokens) AS cacheReadTokens, sum(wouldSaveTokens) AS wouldSaveTokens
     FROM slim_requests WHERE entry != '' GROUP BY entry ORDER BY entry`,
  );
}
