import { dirname, join } from "node:path";
import { TalariaError } from "../../../../common/errors.js";
import { type RuleStates, recordRules, rulePathsIn, textOf } from "../../../../common/rule-files.js";
import { ripgrepEnvironment } from "../../../runtime/ripgrep.js";
import { locate } from "../query.js";

// Flags that leave every match within the reach of the filters, and treat a named file as they treat a walked one.
const HARMLESS_FLAG =
  /^(-[Si.]|--(smart-case|ignore-case|hidden|no-heading|heading|line-number|no-ignore(-[a-z]+)?|no-require-git|max-columns-preview)|--(colors?|max-columns|type-add|i?glob|threads|hyperlink-format)=.*)$/;
const EXCLUDES_FILE = /^\s*excludesfile\s*=\s*"?\s*(.*?)\s*"?\s*$/gim;

/** What decides a listing from outside the tree. */
export interface OuterRules {
  environment: string;
  states: RuleStates;
  /** Whether rg's config file may turn case off, and whether it holds globs, which would mix with a query's. */
  mayIgnoreCase: boolean;
  hasGlobs: boolean;
}

export function environmentKey(): string {
  return JSON.stringify(ripgrepEnvironment());
}

function ancestorsOf(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [] : [parent, ...ancestorsOf(parent)];
}

function globalIgnorePaths(home: string, configHome: string, cwd: string): string[] {
  const configs = [join(home, ".gitconfig"), join(configHome, "git", "config")];
  const named = configs.flatMap((config) => [...textOf(config).matchAll(EXCLUDES_FILE)]);
  const paths = named.map(([, path = ""]) => locate(cwd, path.replaceAll("~", home)));
  return [...configs, join(configHome, "git", "ignore"), ...paths];
}

/** Throws if rg's config file holds a flag that the index cannot allow for. */
export function recordOuterRules(realRoot: string, cwd: string, home: string, sinceMs: number): OuterRules {
  const { XDG_CONFIG_HOME = join(home, ".config"), RIPGREP_CONFIG_PATH } = ripgrepEnvironment();
  const config = RIPGREP_CONFIG_PATH ? [locate(cwd, RIPGREP_CONFIG_PATH)] : [];
  const flags = config
    .flatMap((path) => textOf(path).split("\n"))
    .map((line) => line.trim())
    .filter((line) => line && !line.startsWith("#"));
  const other = flags.find((flag) => !HARMLESS_FLAG.test(flag));
  if (other) throw new TalariaError("declined", `ripgrep's config file holds ${other}`);
  const paths = [
    ...ancestorsOf(realRoot).flatMap((folder) => rulePathsIn(folder)),
    ...globalIgnorePaths(home, XDG_CONFIG_HOME, cwd),
    ...config,
    realRoot,
  ];
  return {
    environment: environmentKey(),
    states: recordRules(paths, sinceMs),
    mayIgnoreCase: flags.length > 0,
    hasGlobs: flags.some((flag) => /^--i?glob/.test(flag)),
  };
}
