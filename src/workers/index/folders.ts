import { createHash } from "node:crypto";
import { type Dirent, readdirSync, type Stats } from "node:fs";
import { systemCode } from "../../common/errors.js";
import { settledBefore, stampOf } from "../../common/listing.js";

const UNCLEAR_NAME = /[\n\r\u2028\u2029\uFFFD]/;

export interface FolderContent {
  entries: Dirent[];
  hash: number;
  /** Matches no later stamp if the folder changed too lately for its times to prove anything. */
  stamp: number[];
}

/** False of a name that is not UTF-8, or that would break a line of rg's log. */
export function hasClearName({ name }: Dirent): boolean {
  return !UNCLEAR_NAME.test(name);
}

function entriesOf(path: string): Dirent[] | undefined {
  try {
    return readdirSync(path, { withFileTypes: true });
  } catch (error) {
    if (systemCode(error) === "EACCES") return undefined;
    throw error;
  }
}

/** `stats` must have been taken after `sinceMs`, and before this call. */
export function readFolder(path: string, stats: Stats, sinceMs: number): FolderContent {
  const entries = entriesOf(path);
  const described = entries?.map((entry) => `${entry.name}/${+entry.isFile()}${+entry.isDirectory()}`);
  const digest = createHash("sha1")
    .update(`${stats.mode}:${described?.join("")}`)
    .digest();
  return {
    entries: entries ?? [],
    hash: digest.readUIntLE(0, 6),
    stamp: stampOf(settledBefore(stats, sinceMs) ? stats : { ...stats, ctimeMs: Number.NaN }),
  };
}
