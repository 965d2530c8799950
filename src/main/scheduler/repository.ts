import { constants } from "node:fs";
import { copyFile, mkdtemp, rm, stat, utimes } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { systemCode } from "../../common/errors.js";

export type ExtraVariables = Record<string, string>;

export const NO_OPTIONAL_LOCKS: ExtraVariables = { GIT_OPTIONAL_LOCKS: "0" };

/** Prints the git folder of $TALARIA_FOLDER, and then each setting that holds there, with NULs between them. */
export const DESCRIBE_REPOSITORY = `command git -C "$TALARIA_FOLDER" rev-parse --absolute-git-dir 2>/dev/null
printf '\\0'; exec git -C "$TALARIA_FOLDER" config --list -z 2>/dev/null`;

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
  /^submodule\.(.+\.url|active)\n/,
];

export interface Repository {
  /** Absent outside a repository. */
  index?: string;
  riskySetting?: string;
}

export function parseRepository(description: string): Repository {
  const [gitFolder, ...settings] = description.split("\0");
  const risky = settings.find((setting) => RISKY_SETTINGS.some((pattern) => pattern.test(setting)));
  return { index: gitFolder ? join(gitFolder.slice(0, -1), "index") : undefined, riskySetting: risky?.split("\n")[0] };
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
  const folder = await mkdtemp(join(tmpdir(), "talaria-index-"));
  const copy = join(folder, "index");
  try {
    try {
      // Git distrusts entries that are as new as the index, so the copy must not look newer.
      const seconds = Math.floor((await stat(index)).mtimeMs / 1000);
      await copyFile(index, copy, constants.COPYFILE_FICLONE);
      await utimes(copy, seconds, seconds);
    } catch (error) {
      // A repository has no index until something is added.
      if (systemCode(error) !== "ENOENT") throw error;
    }
    // Writing any index runs the post-index-change hook.
    return await work({ ...variables, GIT_INDEX_FILE: copy, GIT_CONFIG_PARAMETERS: "'core.hookspath=/dev/null'" });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
