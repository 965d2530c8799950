const FIRST = `
-- A memory never changes: an edit is a deletion and a new row. Serials and positions only grow, so an index in any
-- process follows the tables by reading on from the last one that it saw.
CREATE TABLE memories (
  serial INTEGER PRIMARY KEY AUTOINCREMENT,
  key TEXT NOT NULL,
  scope TEXT NOT NULL,
  id TEXT NOT NULL,
  source TEXT NOT NULL,
  saved_at INTEGER NOT NULL,
  metadata TEXT NOT NULL,
  text TEXT NOT NULL,
  UNIQUE (scope, id)
) STRICT;
CREATE INDEX memories_by_key ON memories (key);
CREATE INDEX memories_by_scope ON memories (scope);
CREATE INDEX memories_from_files ON memories (source) WHERE source != 'store';

CREATE TABLE memory_vectors (
  position INTEGER PRIMARY KEY AUTOINCREMENT,
  serial INTEGER NOT NULL UNIQUE REFERENCES memories ON DELETE CASCADE,
  model TEXT NOT NULL,
  vector BLOB NOT NULL
) STRICT;
-- Apart from the vectors, which are all read at once, since only a few of these are read for a message.
CREATE TABLE memory_tokens (
  position INTEGER PRIMARY KEY REFERENCES memory_vectors ON DELETE CASCADE,
  signs BLOB NOT NULL
) STRICT;

-- The epoch tells a scope from one of the same name in a store that has since been replaced.
CREATE TABLE memory_scopes (
  scope TEXT PRIMARY KEY,
  epoch TEXT NOT NULL,
  size INTEGER NOT NULL,
  last_serial INTEGER NOT NULL
) STRICT;
CREATE TRIGGER memory_added AFTER INSERT ON memories BEGIN
  INSERT INTO memory_scopes VALUES (new.scope, hex(randomblob(8)), 1, new.serial)
  ON CONFLICT DO UPDATE SET size = size + 1, last_serial = new.serial;
END;
CREATE TRIGGER memory_deleted AFTER DELETE ON memories BEGIN
  UPDATE memory_scopes SET size = size - 1 WHERE scope = old.scope;
  DELETE FROM memory_scopes WHERE scope = old.scope AND size = 0;
END;

-- One row: the digest of Hermes's files as they were last copied in.
CREATE TABLE memory_files (digest TEXT NOT NULL) STRICT;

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

CREATE TABLE tool_vectors (
  key TEXT PRIMARY KEY,
  vector BLOB NOT NULL
) STRICT;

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

/** Entry n takes a store from version n to n + 1. A released entry never changes. */
export const MIGRATIONS: readonly string[] = [FIRST];
