export const slimTables = `
  CREATE TABLE slim_decisions (id INTEGER PRIMARY KEY, at INTEGER NOT NULL, entry TEXT NOT NULL, decision TEXT NOT NULL);

  CREATE TABLE slim_requests (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    session TEXT NOT NULL,
    entry TEXT NOT NULL,
    model TEXT NOT NULL,
    toolTokens INTEGER NOT NULL,
    suppliedTokens INTEGER NOT NULL,
    systemTokens INTEGER NOT NULL,
    historyTokens INTEGER NOT NULL,
    savedTokens INTEGER NOT NULL,
    wouldSaveTokens INTEGER NOT NULL,
    inputTokens INTEGER NOT NULL,
    outputTokens INTEGER NOT NULL,
    cacheReadTokens INTEGER NOT NULL,
    cacheWriteTokens INTEGER NOT NULL,
    costUsd REAL NOT NULL
  );
  CREATE INDEX slim_requests_by_time ON slim_requests (at);
  CREATE INDEX slim_requests_by_session ON slim_requests (session);

  CREATE TABLE slim_sessions (session TEXT PRIMARY KEY, at INTEGER NOT NULL, entry TEXT NOT NULL, sender TEXT NOT NULL);
  CREATE INDEX slim_sessions_by_user ON slim_sessions (entry, sender, at);

  CREATE TABLE slim_calls (
    session TEXT NOT NULL REFERENCES slim_sessions ON DELETE CASCADE,
    tool TEXT NOT NULL,
    calls INTEGER NOT NULL,
    PRIMARY KEY (session, tool)
  ) WITHOUT ROWID;

  CREATE TABLE slim_catalogues (entry TEXT PRIMARY KEY, at INTEGER NOT NULL, tools TEXT NOT NULL);
`;
