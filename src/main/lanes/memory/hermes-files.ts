import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { OWNER_SCOPE, PROFILE_SCOPE } from "../../../common/caller.js";
import { TalariaError } from "../../../common/errors.js";
import type { Memory } from "../../../common/memory.js";
import type { Config } from "../../config.js";
import { replaceFile } from "../../runtime/replace-file.js";
import { parseConfig, readConfigText } from "../../settings/config-file.js";
import { toPassages, withoutPassages } from "./passages.js";
import { toMemory } from "./record.js";

/** Each file, with the key of Hermes's `memory:` section that turns it off. */
const FILES = { "MEMORY.md": "memory_enabled", "USER.md": "user_profile_enabled" } as const;
const DELIMITER = "\n§\n";
const MAX_FILE_BYTES = 16 * 2 ** 20;

type FileName = keyof typeof FILES;

interface FileState {
  name: FileName;
  path: string;
  /** As on disk, with any BOM and CRs. */
  text: string;
  changedAt: number;
  /** The plugin lists the digests of the entries that the owner saved. See lanes/memory/owner_entries.py. */
  ownerDigests: string;
  ownerPath: string;
}

function readText(path: string): { text: string; changedAt: number } {
  const file = statSync(path, { throwIfNoEntry: false });
  if (!file) return { text: "", changedAt: 0 };
  if (!file.isFile()) throw new TalariaError("not_a_file", `${path} is not a file`);
  if (file.size > MAX_FILE_BYTES) throw new TalariaError("too_large", `${path} is over ${MAX_FILE_BYTES} bytes`);
  const bytes = readFileSync(path);
  if (!isUtf8(bytes)) throw new TalariaError("binary_file", `${path} is not UTF-8 text`);
  return { text: bytes.toString(), changedAt: Math.floor(file.mtimeMs) };
}

function parseEntries(text: string): string[] {
  const entries = text.replace(/\r\n?/g, "\n").split(DELIMITER);
  return entries.map((entry) => entry.trim()).filter(Boolean);
}

function entryDigest(entry: string): string {
  return createHash("sha256")
    .update(entry.replace(/[ \t\r\n\ufeff]/g, ""))
    .digest("hex");
}

function memoriesOf({ name, changedAt, ownerDigests }: FileState, entry: string): Memory[] {
  const scope = ownerDigests.includes(entryDigest(entry)) ? OWNER_SCOPE : PROFILE_SCOPE;
  return toPassages(entry).map((text) => toMemory({ scope, text, savedAt: changedAt }, name));
}

/** MEMORY.md and USER.md at one moment. An engine with no Hermes profile has neither. */
export class HermesFiles {
  readonly #files: FileState[];

  constructor({ configFile, home }: Config) {
    if (configFile === undefined) {
      this.#files = [];
      return;
    }
    const config = readConfigText(configFile);
    const mayBeOff = /(memory|user_profile)_enabled["']?\s*:(?!\s*true)/.test(config);
    const switches = mayBeOff ? parseConfig(config, configFile).toJS()?.memory : undefined;
    const names = (Object.keys(FILES) as FileName[]).filter((name) => switches?.[FILES[name]] !== false);
    this.#files = names.map((name) => {
      const path = join(dirname(configFile), "memories", name);
      const ownerPath = join(home, "owner-entries", name);
      // In this order, since the plugin lists an entry before it writes it.
      return { name, path, ...readText(path), ownerPath, ownerDigests: readText(ownerPath).text };
    });
  }

  /** Empty while the files are. */
  digest(): string {
    const parts = this.#files.flatMap(({ name, text, ownerDigests }) => (text ? [name, ownerDigests, text] : []));
    return parts.length > 0 ? createHash("sha256").update(parts.join("\0")).digest("hex") : "";
  }

  memories(): Memory[] {
    const all = this.#files.flatMap((file) => parseEntries(file.text).flatMap((entry) => memoriesOf(file, entry)));
    return [...new Map(all.map((memory) => [memory.id, memory])).values()];
  }

  /** Takes memories out of the files, which keep their BOM and line ends. */
  remove(keys: ReadonlySet<string>): void {
    for (const file of this.#files) {
      const entries = parseEntries(file.text);
      const kept = entries.map((entry) => {
        const gone = memoriesOf(file, entry).filter((memory) => keys.has(memory.key));
        return gone.length > 0 ? withoutPassages(entry, new Set(gone.map(({ text }) => text))) : entry;
      });
      if (kept.every((entry, position) => entry === entries[position])) continue;
      // What is left of an entry of the owner's is still theirs.
      const stillOwned = kept.filter((_, position) => file.ownerDigests.includes(entryDigest(entries[position] ?? "")));
      if (file.ownerDigests)
        replaceFile(file.ownerPath, [file.ownerDigests, ...stillOwned.map(entryDigest)].join("\n"));
      const text = kept
        .filter(Boolean)
        .join(DELIMITER)
        .replaceAll("\n", file.text.includes("\r\n") ? "\r\n" : "\n");
      // Node cannot take Hermes's lock on the file, so this makes sure that nothing was added meanwhile.
      if (readText(file.path).text !== file.text) throw new TalariaError("busy", `${file.path} changed. Try again`);
      replaceFile(file.path, text && file.text.startsWith("\ufeff") ? `\ufeff${text}` : text);
    }
  }
}
