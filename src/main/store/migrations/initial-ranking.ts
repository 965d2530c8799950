export const rankingTables = `
CREATE TABLE tool_vectors (
  key TEXT PRIMARY KEY,
  vector BLOB NOT NULL
) STRICT;
`;
