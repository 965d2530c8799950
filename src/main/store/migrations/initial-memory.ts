// A memory never changes: an edit is a deletion and a new row. Serials only grow, so an index follows the table by
// reading on from the last one that it saw.
export const memoryTables = `
CREATE TABLE memories (
  serial INTEGER PRIMARY KEY AUTOINCREMENT,
  key TEXT NOT NULL,
  scope TEXT NOT NULL,
  id TEXT NOT NULL,
  text TEXT NOT NULL,
  source TEXT NOT NULL,
  target TEXT NOT NULL,
  saved_at INTEGER NOT NULL,
  metadata TEXT NOT NULL,
  UNIQUE (scope, id)
) STRICT;
CREATE INDEX memories_by_key ON memories (key);
CREATE INDEX memories_by_scope ON memories (scope);
CREATE INDEX memories_from_files ON memories (source) WHERE source != 'store';
CREATE TABLE memory_vectors (
  serial INTEGER PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
  model TEXT NOT NULL,
  vector BLOB NOT NULL
) STRICT;
`;
