import type { Vector } from "../../common/rank.js";
import type { Store } from "./store.js";

/** Room for several of the largest catalogues. The oldest vectors go first, and are made again if needed. */
const MAX_VECTORS = 50_000;

export async function readToolVectors(store: Store, keys: string[]): Promise<Map<string, Vector>> {
  const rows = await store.read((sql) =>
    sql.all<{ key: string; vector: Buffer }>(
      "SELECT key, vector FROM tool_vectors WHERE key IN (SELECT value FROM json_each(?))",
      JSON.stringify(keys),
    ),
  );
  return new Map(rows.map(({ key, vector }) => [key, vector]));
}

export function saveToolVectors(store: Store, vectors: Map<string, Vector>): Promise<void> {
  return store.write((sql) => {
    for (const [key, vector] of vectors) {
      sql.run("INSERT OR REPLACE INTO tool_vectors VALUES (?, ?)", key, Buffer.from(vector));
    }
    sql.run("DELETE FROM tool_vectors WHERE rowid <= (SELECT max(rowid) FROM tool_vectors) - ?", MAX_VECTORS);
  });
}
