import { closeSync, openSync, readSync, statSync } from "node:fs";
import { delimiter, isAbsolute } from "node:path";
import type { ShellView } from "../../common/shell.js";
import type { Reading } from "./classifier/classify.js";
import { BUILTINS } from "./classifier/programs.js";
import type { Refusal } from "./classifier/rule.js";

// Each loads code or options into programs, or makes them write a log.
const RISKY_VARIABLES = [
  "BASH_ENV",
  "LD_PRELOAD",
  "LD_AUDIT",
  "LD_DEBUG_OUTPUT",
  "LD_PROFILE",
  "DYLD_INSERT_LIBRARIES",
];
const SAFE_GIT_VARIABLE =
  /^GIT_(AUTHOR_|COMMITTER_|SSH|SSL_|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY_|VALUE_)|PS1_|(PAGER|EDITOR|SEQUENCE_EDITOR|ASKPASS|TERMINAL_PROMPT|OPTIONAL_LOCKS|CEILING_DIRECTORIES|MERGE_AUTOEDIT|LFS_SKIP_SMUDGE)$)/;
const SYSTEM_FOLDER = /^(\/usr)?\/s?bin$/;

function isScript(path: string): boolean {
  const start = Buffer.alloc(4);
  const file = openSync(path, "r");
  try {
    readSync(file, start);
  } finally {
    closeSync(file);
  }
  // ELF, then Mach-O and its universal form. Bash runs any other file as a script.
  return !["7f454c46", "cffaedfe", "cafebabe"].includes(start.toString("hex"));
}

/** A script that stands before the system's program on the PATH is a wrapper, and may do anything. */
function refusalOfPath(name: string, { cwd, variables }: ShellView): Refusal {
  for (const entry of variables.PATH?.split(delimiter) ?? []) {
    const folder = isAbsolute(entry) ? entry : `${cwd}/${entry}`;
    const path = `${folder}/${name}`;
    try {
      const file = statSync(path, { throwIfNoEntry: false });
      if (!file?.isFile() || (file.mode & 0o111) === 0) continue;
    } catch {
      // Bash too passes over a folder that it cannot search.
      continue;
    }
    return !SYSTEM_FOLDER.test(folder) && isScript(path) ? `${name} is the script ${path}` : undefined;
  }
  return `${name} is not on the PATH`;
}

function refusalOfName(name: string, view: ShellView): Refusal {
  if (view.definitions.has(name)) {
    return `${name} is a function or an alias in this session`;
  }
  if (name.endsWith("rg") && view.variables.RIPGREP_CONFIG_PATH) return "RIPGREP_CONFIG_PATH could add any flag to rg";
  return name === "cd" || name in BUILTINS || isAbsolute(name) ? undefined : refusalOfPath(name, view);
}

/** Why a command whose text only reads could do more in this session. */
export function refusalOfSession(reading: Reading, view: ShellView): Refusal {
  const { cwd, variables } = view;
  const risky =
    RISKY_VARIABLES.find((name) => variables[name]) ??
    (reading.git.length > 0 &&
      Object.keys(variables).find(
        (name) => name.startsWith("GIT_") && variables[name] !== undefined && !SAFE_GIT_VARIABLE.test(name),
      ));
  if (risky) return `${risky} could make a program write or start another`;
  if (variables.HOME?.startsWith("-")) return "~ would expand to a flag";
  // Agents start most commands with a cd to where they already are, which changes nothing.
  if (reading.destinations.some((folder) => folder !== cwd && folder !== `${cwd}/`)) {
    return "cd changes the session's folder";
  }
  for (const name of reading.names) {
    const refusal = refusalOfName(name, view);
    if (refusal) return refusal;
  }
  return undefined;
}
