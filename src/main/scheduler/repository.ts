import { constants } from "node:fs";
import { copyFile, mkdtemp, rm, stat, utimes } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

export type ExtraVariables = Record<string, string>;

export const NO_OPTIONAL_LOCKS: ExtraVariables = { GIT_OPTIONAL_LOCKS: "0" };

/** Prints the git folder and then each setting, with NULs between them. */
const LIST_SETTINGS = `command git -C "$TALARIA_FOLDER" rev-parse --absolute-git-dir 2>/dev/null
printf '\\0'; exec git -C "$TALARIA_FOLDER" config --list -z 2>/dev/null`;
const FIND_LFS_FILE = `cd -P -- "$TALARIA_FOLDER" && cd -P -- "./$(command git rev-parse --show-cdup)" &&
exec git ls-files -- ':(attr:filter=lfs)'`;
const FIND_EMBEDDED = `command git -C "$TALARIA_FOLDER" ls-files --stage -- :/ | command grep -m 1 ^160000
[ $? -le 1 ]`;

// Each makes a reading command start a program, fetch objects or write a file. A pager starts only on a terminal.
const RISKY_SETTINGS = [
  /^core\.(fsmonitor|splitindex)(?!\n(false|no|off|0|)$)/i,
  /^diff\.(external|.+\.(command|textconv))\n/,
  /^filter\..+\.(clean|process)\n/,
  /^log\.(showsignature(?!\n(false|no|off|0|)$)|diffmerges\nr)/i,
  /^(format\.pretty|pretty\..+|(branch|tag)\.sort)\n.*(%\W?G|signature)/s,
  /^(extensions\.partialclone|remote\..+\.promisor)\b/,
  /^trace2\..*target\n/,
  /^hook\./,
  // A submodule has settings of its own.
  /^(submodule\.(.+\.url|active)\n|diff\.submodule\ndiff)/,
];

export interface Repository {
  /** Absent outside a repository. */
  index?: string;
  riskySetting?: string;
}

/** Looks at the repository around $TALARIA_FOLDER, with a function that runs a script and gives its output. */
export async function describeRepository(run: (script: string) => Promise<string>): Promise<Repository> {
  const [gitFolder, ...settings] = (await run(LIST_SETTINGS)).split("\0");
  const risky = settings.filter((setting) => RISKY_SETTINGS.some((pattern) => pattern.test(setting)));
  // Installing Git LFS sets its filter for every repository, and few have a file that uses it.
  const idleLfs =
    gitFolder &&
    risky.length > 0 &&
    risky.every((setting) => setting.startsWith("filter.lfs.")) &&
    !(await run(FIND_LFS_FILE));
  return {
    index: gitFolder ? join(gitFolder.slice(0, -1), "index") : undefined,
    riskySetting: idleLfs ? undefined : risky[0]?.split("\n")[0],
  };
}

/** Whether the index lists another repository, in which `git status` and `git diff` run under its own settings. */
export async function embedsRepository(run: (script: string) => Promise<string>): Promise<boolean> {
  return (await run(FIND_EMBEDDED)) !== "";
}

async function copyIndex(index: string, copy: string): Promise<void> {
  // Git distrusts entries that are as new as the index, so the copy must not look newer.
  const seconds = Math.floor((await stat(index)).mtimeMs / 1000);
  await copyFile(index, copy, constants.COPYFILE_FICLONE);
  await utimes(copy, seconds, seconds);
}

/**
 * `git diff` rewrites the index even without optional locks, and the setting that stops it makes it list files that
 * were only touched. So a command that names an index gets a copy of it, which it may lock and rewrite.
 */
export async function withPrivateIndex<Result>(
  variables: ExtraVariables,
  work: (variables: ExtraVariables) => Promise<Result>,
): Promise<Result> {
  const index = variables.GIT_INDEX_FILE;
  if (!index) return work(variables);
  let folder: string | undefined;
  // Writing any index runs the post-index-change hook.
  const own: ExtraVariables = { GIT_CONFIG_PARAMETERS: "'core.hookspath=/dev/null'" };
  try {
    folder = await mkdtemp(join(tmpdir(), "talaria-index-"));
    await copyIndex(index, join(folder, "index"));
    own.GIT_INDEX_FILE = join(folder, "index");
  } catch {
    // There is no index yet, or no room for a copy. The command still owes the right answer.
  }
  try {
    return await work({ ...variables, ...own });
  } finally {
    if (folder) await rm(folder, { recursive: true, force: true });
  }
}
