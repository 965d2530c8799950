import { statSync } from "node:fs";
import { isAbsolute, resolve, sep } from "node:path";
import * as v from "valibot";
import { TalariaError } from "../../../common/errors.js";
import { SEARCH_MODES, type SearchArgs } from "../../../common/search.js";
import { validate, wholeNumber } from "../../../common/validate.js";
import { environment } from "../../config.js";

export const MAX_ROWS = 1_000_000;
const MAX_WORD_BYTES = 100_000;
const MAX_CONTEXT_LINES = 10_000;
const MAX_LINE_BYTES = 2000;
const CATCH_ALL_GLOB = /^(\*\*\/)?\*+(\.\*)?$/;

const word = v.pipe(v.string(), v.maxBytes(MAX_WORD_BYTES), v.excludes("\0", "must not hold a NUL character"));
const place = v.pipe(word, v.nonEmpty("must not be empty"));
const flag = v.optional(v.boolean(), false);

const schema = v.object({
  pattern: word,
  path: place,
  glob: v.optional(word, ""),
  context: v.optional(wholeNumber(0, MAX_CONTEXT_LINES), 0),
  offset: v.optional(wholeNumber(0, MAX_ROWS), 0),
  limit: v.optional(wholeNumber(1), 50),
  mode: v.optional(v.picklist(SEARCH_MODES), "content"),
  cwd: v.optional(place),
  ignoreCase: flag,
  literal: flag,
  unrestricted: flag,
  skipFolders: v.optional(v.array(v.pipe(v.string(), v.regex(/^[\w.-]+$/, "must be a plain folder name"))), []),
  countMatches: flag,
  order: v.optional(v.picklist(["path", "modified"]), "path"),
});

export interface Query extends v.InferOutput<typeof schema> {
  cwd: string;
  isFolder: boolean;
  /** How many of the first rows in path order decide the page. One past the page shows that there are more. */
  rowsNeeded: number;
}

/** `path` as the system finds it from `cwd`. `resolve` would fold `link/..` without following the link. */
export function locate(cwd: string, path: string): string {
  return isAbsolute(path) ? path : `${cwd}${sep}${path}`;
}

export function toQuery(args: SearchArgs): Query {
  const given = validate(schema, args);
  const { path, mode, offset, limit } = given;
  const from = resolve(given.cwd ?? "");
  const target = statSync(locate(from, path));
  const isFolder = target.isDirectory();
  if (!isFolder && !target.isFile()) throw new TalariaError("not_a_file", `${path} is neither a file nor a folder`);
  const order = mode === "names" ? given.order : "path";
  return {
    ...given,
    // To rg a lone dash is its input.
    path: path === "-" ? `.${sep}-` : path,
    glob: mode === "names" ? given.pattern : given.glob,
    cwd: given.cwd === undefined && isFolder && isAbsolute(path) ? path : from,
    order,
    isFolder,
    rowsNeeded: 1 + (order === "modified" ? MAX_ROWS : Math.min(MAX_ROWS, offset + limit)),
  };
}

/** Whether a glob says nothing of names. Given to rg alone, it would open every hidden folder, .git included. */
export function isCatchAll(glob: string): boolean {
  return CATCH_ALL_GLOB.test(glob);
}

// These follow the user's config file, so they undo whatever it says about the form of the output.
const OUTPUT_FLAGS = ["--null", "--color=never", "--no-stats", "--no-json", "--with-filename", "--no-heading"];
const LINE_FLAGS = [
  "--line-number",
  "--no-column",
  "--no-byte-offset",
  "--no-context-separator",
  "--field-match-separator=:",
  "--field-context-separator=-",
  `--max-columns=${MAX_LINE_BYTES}`,
  "--max-columns-preview",
];

function modeFlags({ mode, context, countMatches }: Query): string[] {
  if (mode === "names") return ["--files"];
  if (mode === "files") return ["--files-with-matches"];
  if (mode === "count") return [countMatches ? "--count-matches" : "--count"];
  return context > 0 ? [...LINE_FLAGS, `--context=${context}`] : LINE_FLAGS;
}

/** rg's arguments for a query, without the paths to search. */
export function ripgrepFlags(query: Query): string[] {
  const { mode, glob } = query;
  const flags = [...OUTPUT_FLAGS, ...modeFlags(query)];
  // This bounds what rg holds of one file's output. It would undo the same flag in a config file.
  if (mode === "content" && !environment.RIPGREP_CONFIG_PATH) flags.push(`--max-count=${query.rowsNeeded}`);
  if (query.ignoreCase) flags.push("--ignore-case");
  if (query.literal) flags.push("--fixed-strings");
  if (query.unrestricted) flags.push("--hidden", "--no-ignore");
  if (glob) flags.push(`--glob=${glob}`);
  if (isCatchAll(glob) && !query.unrestricted) flags.push("--glob=!.*/");
  for (const name of query.skipFolders) flags.push(`--glob=!**/${name}/**`);
  // `--regexp=` would drop a leading equals sign of the pattern.
  if (mode !== "names") flags.push("--regexp", query.pattern);
  return flags;
}
