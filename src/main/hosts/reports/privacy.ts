import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { megabytes } from "../../../common/numbers.js";
import type { Config } from "../../config.js";
import { defaultModelFolder } from "../../runtime/model-files.js";

export interface Privacy {
  network: string;
  stored: { path: string; bytes: number; holds: string }[];
}

function bytesAt(path: string): number {
  const entry = statSync(path, { throwIfNoEntry: false });
  if (!entry?.isDirectory()) return entry?.size ?? 0;
  return readdirSync(path).reduce((sum, name) => sum + bytesAt(join(path, name)), 0);
}

export function readPrivacy({ home, settings }: Config): Privacy {
  const places: [string, string][] = [
    [
      join(home, "talaria.db"),
      `memories and rules; traces with redacted tool targets, for ${settings.trace.keep_days} days; tool schemas, choices and token counts`,
    ],
    [
      join(home, "journal"),
      "what was added to each conversation, to send it again: schemas, memories, rules, signed thinking",
    ],
    [join(home, "owner-entries"), "digests of the entries of MEMORY.md and USER.md that groups must not see"],
    [join(home, "index"), "the names of the folders that running engines have indexed"],
    [join(home, "backups"), "the last ten copies of config.yaml from before `talaria advise` changed it"],
    [join(home, "probes.json"), "which of Hermes's files each lane was checked against"],
    [defaultModelFolder(), "the embedding model"],
  ];
  return {
    network: "Talaria uses the network only to download the model, in `talaria install` and `talaria model fetch`.",
    stored: places.map(([path, holds]) => ({ path, bytes: bytesAt(path), holds })),
  };
}

export function describePrivacy({ network, stored }: Privacy): string {
  return [network, ...stored.map(({ path, bytes, holds }) => `${path} (${megabytes(bytes)})\n  ${holds}`)].join("\n");
}
