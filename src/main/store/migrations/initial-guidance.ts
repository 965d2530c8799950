export const guidanceTables = `
CREATE TABLE rules (
  id TEXT PRIMARY KEY,
  scope TEXT NOT NULL,
  text TEXT NOT NULL,
  source TEXT NOT NULL,
  platform TEXT NOT NULL,
  session TEXT NOT NULL,
  created_at INTEGER NOT NULL,
  used_at INTEGER NOT NULL
);
CREATE INDEX rules_by_scope ON rules (scope);

CREATE TABLE style_tallies (scope TEXT PRIMARY KEY, tally TEXT NOT NULL);

CREATE TABLE traces (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  turn TEXT NOT NULL UNIQUE,
  scope TEXT NOT NULL,
  session TEXT NOT NULL,
  started_at INTEGER NOT NULL,
  trace TEXT NOT NULL
);
CREATE INDEX traces_by_scope ON traces (scope);
CREATE INDEX traces_by_time ON traces (started_at);
`;
