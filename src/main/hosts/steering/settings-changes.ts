import { structuredPatch } from "diff";
import { TalariaError } from "../../../common/errors.js";
import type { Engine } from "../../engine.js";
import type { Change, ConfigEdit } from "../../settings/config-edit.js";
import { parseConfig, yaml } from "../../settings/config-file.js";
import type { Settings } from "../../settings/schema.js";

export type Slim = Settings["slim"];

const DIFF_CONTEXT_LINES = 6;

export function configFileOf({ context }: Engine): string {
  if (context.config.configFile) return context.config.configFile;
  throw new TalariaError("invalid_settings", "There is no config.yaml to change");
}

/** The `talaria:` section as written, with no defaults filled in. */
export function sectionIn(text: string): unknown {
  return parseConfig(text, "config.yaml").toJS()?.talaria;
}

export function valueAt(section: unknown, path: string[]): unknown {
  return path.reduce((parent, key) => (Object.hasOwn(Object(parent), key) ? Object(parent)[key] : undefined), section);
}

/** Shows the `talaria:` section alone, since the lines around it may hold keys. */
export function diffOf({ before, after }: ConfigEdit): string {
  const shown = (text: string): string => {
    const talaria = sectionIn(text);
    return talaria === undefined ? "" : yaml().stringify({ talaria }, { aliasDuplicateObjects: false });
  };
  const { hunks } = structuredPatch("", "", shown(before), shown(after), "", "", { context: DIFF_CONTEXT_LINES });
  return hunks.map(({ lines }) => lines.join("\n")).join("\n ...\n");
}

/** Widens each removal to the highest mapping that it would leave empty. */
export function leavingNoEmptyParent(section: unknown, changes: Change[]): Change[] {
  const isWithin = (path: string[], parent: string[]): boolean => parent.every((key, depth) => path[depth] === key);
  const endsUpEmpty = (parent: string[]): boolean => {
    const inside = changes.filter(({ path }) => isWithin(path, parent));
    if (inside.length === 0 || inside.some(({ value }) => value !== undefined)) return false;
    if (inside.some(({ path }) => path.length === parent.length)) return true;
    return Object.keys(valueAt(section, parent) ?? {}).every((key) => endsUpEmpty([...parent, key]));
  };
  return changes.map(({ path, value }) => ({
    path: path.map((_, depth) => path.slice(0, depth)).find(endsUpEmpty) ?? path,
    value,
  }));
}

/** The name under which config.yaml has, or would get, an entry point's profile. Letter case does not count. */
export function profileName({ profiles }: Slim, entry: string): string {
  return Object.keys(profiles).findLast((name) => name.toLowerCase() === entry.toLowerCase()) ?? entry;
}

export function profileChange(slim: Slim, entry: string, key: string, value: unknown): Change {
  return { path: ["slim", "profiles", profileName(slim, entry), key], value };
}

/** Sets `dry_run`, also in the profiles that would override it: those of `entries`, or by default all. */
export function dryRunChanges(slim: Slim, value: boolean, entries?: string[]): Change[] {
  const reached = entries && ["default", ...entries].map((entry) => profileName(slim, entry));
  const overriding = Object.keys(slim.profiles).filter(
    (name) => slim.profiles[name]?.dry_run === !value && (reached?.includes(name) ?? true),
  );
  return [
    ...(slim.dry_run === value ? [] : [{ path: ["slim", "dry_run"], value }]),
    ...overriding.map((name) => profileChange(slim, name, "dry_run", value)),
  ];
}
