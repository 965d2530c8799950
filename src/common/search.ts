export const SEARCH_MODES = ["content", "files", "count", "names"] as const;

/** Matching lines, the files that hold one, a count for each such file, or the files whose name fits a glob. */
export type SearchMode = (typeof SEARCH_MODES)[number];

export interface SearchArgs {
  /** A regex in ripgrep's grammar. In `names` mode, a glob. */
  pattern: string;
  path: string;
  glob?: string;
  context?: number;
  /** Rows to skip. A row is a line in `content` mode, and a file in the others. */
  offset?: number;
  limit?: number;
  mode?: SearchMode;
  /** What a relative `path`, and a glob with a slash, start from. */
  cwd?: string;
  ignoreCase?: boolean;
  /** Takes `pattern` as plain text. */
  literal?: boolean;
  /** Searches hidden and ignored files too. */
  unrestricted?: boolean;
  /** Names of folders to leave out, at any depth. */
  skipFolders?: string[];
  /** In `count` mode, counts matches instead of lines. */
  countMatches?: boolean;
  /** In `names` mode, `modified` puts the newest first. */
  order?: "path" | "modified";
}

export interface SearchMatch {
  path: string;
  line: number;
  text: string;
  /** Set on a line that is only near a match. */
  context?: true;
}

export interface SearchResult {
  matches: SearchMatch[];
  /** In `files` and `names` modes. */
  files?: string[];
  /** In `count` mode. */
  counts?: { path: string; count: number }[];
  truncated: boolean;
  /** Set when the time limit ended the search. Rows may then be missing anywhere in the page. */
  timedOut?: true;
}
