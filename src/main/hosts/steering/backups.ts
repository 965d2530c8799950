import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Applied, Backup, RolledBack } from "../../../common/dashboard.js";
import { TalariaError } from "../../../common/errors.js";
import type { Engine } from "../../engine.js";
import { replaceFile } from "../../runtime/replace-file.js";
import { type Change, planSettings } from "../../settings/config-edit.js";
import { readConfigText } from "../../settings/config-file.js";
import { configFileOf, diffOf, leavingNoEmptyParent, sectionIn, valueAt } from "./settings-changes.js";

// `<time>.yaml` is the copy of config.yaml, and `<time>.json` its Undo, until that is used.
const KEPT_BACKUPS = 10;

interface Undo {
  label: string;
  keys: { path: string[]; before: unknown; after: unknown }[];
  /** Of config.yaml as it was written. */
  digest: string;
}

export const digestOf = (text: string): string => createHash("sha256").update(text).digest("hex");

const folderOf = ({ context }: Engine): string => join(context.config.home, "backups");
const fileOf = (engine: Engine, at: number, type: "yaml" | "json"): string => join(folderOf(engine), `${at}.${type}`);

/** Newest first. */
function backupTimes(engine: Engine): number[] {
  const names = existsSync(folderOf(engine)) ? readdirSync(folderOf(engine)) : [];
  return names
    .filter((name) => /^\d+\.yaml$/.test(name))
    .map((name) => Number.parseInt(name, 10))
    .sort((a, b) => b - a);
}

function removeBackup(engine: Engine, at: number): void {
  for (const type of ["json", "yaml"] as const) rmSync(fileOf(engine, at, type), { force: true });
}

export function latestUndo(engine: Engine): { backup: Backup; undo: Undo } | undefined {
  const at = backupTimes(engine).find((time) => existsSync(fileOf(engine, time, "json")));
  if (at === undefined) return undefined;
  const undo: Undo = JSON.parse(readFileSync(fileOf(engine, at, "json"), "utf8"));
  return { backup: { at, label: undo.label, file: fileOf(engine, at, "yaml") }, undo };
}

export function applyWithBackup(engine: Engine, label: string, changes: Change[]): Applied {
  const configFile = configFileOf(engine);
  const edit = planSettings(configFile, changes);
  if (edit.after === edit.before) return { diff: "", backup: null };
  const section = sectionIn(edit.before);
  const keys = changes.map(({ path, value }) => ({ path, before: valueAt(section, path), after: value }));
  const older = backupTimes(engine);
  const at = Math.max(Date.now(), (older[0] ?? 0) + 1);
  const file = fileOf(engine, at, "yaml");
  try {
    replaceFile(file, edit.before);
    replaceFile(
      fileOf(engine, at, "json"),
      JSON.stringify({ label, keys, digest: digestOf(edit.after) } satisfies Undo),
    );
    replaceFile(configFile, edit.after);
  } catch (error) {
    removeBackup(engine, at);
    throw error;
  }
  for (const time of older.slice(KEPT_BACKUPS - 1)) removeBackup(engine, time);
  return { diff: diffOf(edit), backup: { at, label, file } };
}

/** Undoes the latest change. If config.yaml was edited since, only the keys that still hold its values go back. */
export function rollBack(engine: Engine): RolledBack {
  const latest = latestUndo(engine);
  if (!latest) throw new TalariaError("not_found", "There is no change to roll back");
  const { backup, undo } = latest;
  const configFile = configFileOf(engine);
  const before = readConfigText(configFile);
  const section = sectionIn(before);
  const holds = (path: string[], value: unknown): boolean => isDeepStrictEqual(valueAt(section, path), value);
  const changes = undo.keys.flatMap((key) => (holds(key.path, key.after) ? { path: key.path, value: key.before } : []));
  const after =
    digestOf(before) === undo.digest
      ? readConfigText(backup.file)
      : planSettings(configFile, leavingNoEmptyParent(section, changes)).after;
  if (after !== before) replaceFile(configFile, after);
  rmSync(fileOf(engine, backup.at, "json"));
  const kept = undo.keys.filter((key) => !holds(key.path, key.after) && !holds(key.path, key.before));
  return {
    undone: backup,
    diff: diffOf({ before, after }),
    kept: kept.map(({ path }) => ["talaria", ...path].join(".")),
  };
}
