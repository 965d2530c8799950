import type { VariableChanges, Variables } from "../../../common/shell.js";
import { fromBytes, quote, unquote } from "./quoting.js";

/** Linux starts no program with a longer argument or variable. */
export const MAX_ARGUMENT_BYTES = 128 * 1024 - 1;
/** macOS allows a megabyte for a program's variables and arguments together. */
const MAX_VARIABLES_BYTES = 768 * 1024;

const NAME = /^[A-Za-z_]\w*$/;
/** Bash keeps these itself. The two lists of options would carry `set -e` into the next command. */
const NOT_STATE = /^(?:_|PWD|OLDPWD|SHLVL|SHELLOPTS|BASHOPTS|__talaria_\w+)$/;
/** These would change how the warm bash itself runs, so only its commands get them. */
const FOR_COMMANDS_ONLY = /^(?:BASH_ENV|POSIXLY_CORRECT|TMOUT|SHELLOPTS|BASHOPTS)$/;

const QUOTED = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"|\$'[^'\\]*(?:\\.[^'\\]*)*'`;
const ARRAY = String.raw`\((?:${QUOTED}|[^"'\n])*\)|'(?:[^']|'\\'')*'`;
const DECLARATION = new RegExp(String.raw`^(?:declare|export)(?: -\w+)? ([^\s=]+)=(?:(${QUOTED})|${ARRAY})$`, "gms");

const isState = (name: string): boolean => NAME.test(name) && !NOT_STATE.test(name);

/** The variables in the output of `export -p`, held as Latin-1. Arrays reach no program, and are passed over. */
export function parseExports(listing: string): Variables {
  const declared = [...listing.matchAll(DECLARATION)];
  return Object.fromEntries(declared.flatMap(([, name, word]) => (word ? [[name, fromBytes(unquote(word))]] : [])));
}

/** Whether a program can start with these. Keeping others would make every later command fail. */
export function fitsAProgram(variables: Variables): boolean {
  const sizes = Object.entries(variables).map(([name, value]) => Buffer.byteLength(`${name}=${value}`));
  const total = sizes.reduce((sum, size) => sum + size, 0);
  return total <= MAX_VARIABLES_BYTES && sizes.every((size) => size <= MAX_ARGUMENT_BYTES);
}

export function changesBetween(before: Variables, after: Variables): VariableChanges {
  const changes: VariableChanges = {};
  for (const name in after) {
    if (after[name] !== before[name] && isState(name)) changes[name] = after[name] ?? null;
  }
  for (const name in before) {
    if (after[name] === undefined && before[name] !== undefined && isState(name)) changes[name] = null;
  }
  return changes;
}

/** Those of the variables that a bash can be started with. A script made by `assign` gives it the rest. */
export function startingVariables(variables: Variables): Record<string, string> {
  const fit = Object.entries(variables).filter(
    (entry): entry is [string, string] =>
      entry[1] !== undefined && !FOR_COMMANDS_ONLY.test(entry[0]) && !/\p{Surrogate}/u.test(entry[1]),
  );
  return Object.fromEntries(fit);
}

export function assign(changes: VariableChanges): string {
  let script = "";
  for (const [name, value] of Object.entries(changes)) {
    script += value === null ? `builtin unset -v ${name}; ` : `builtin export ${name}=${quote(value)}; `;
  }
  return script;
}
