// A memory never changes: an edit is a deletion and a new row. Serials and positions only grow, so an index in any
// process follows the tables by reading on from the last one that it saw.
export const memoryTables = `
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
`;
