import type { ReadArgs, ReadPage } from "../../../common/read.js";
import type { SearchResult } from "../../../common/search.js";
import type { ShellResult } from "../../../common/shell.js";
import type { Roots } from "./roots.js";
import type { Text } from "./transport.js";

/** The page's text as it is in the file, which saves cutting it into lines. */
export function describeRead({ bytes, lineCount, totalLines, truncated }: ReadPage, { offset = 1 }: ReadArgs): Text {
  if (lineCount === 0) return `[The file has ${totalLines} lines.]`;
  if (!truncated) return bytes;
  const next = offset + lineCount;
  const note = `[Lines ${offset} to ${next - 1} of ${totalLines}. Go on with offset ${next}.]`;
  return Buffer.concat([bytes, Buffer.from(note)]);
}

export function describeSearch(
  { matches, files = [], counts = [], truncated, timedOut }: SearchResult,
  roots: Roots,
): string {
  const rows = [
    ...matches.map(({ path, line, text, context }) => ({ path, text: [path, line, text].join(context ? "-" : ":") })),
    ...files.map((path) => ({ path, text: path })),
    ...counts.map(({ path, count }) => ({ path, text: `${path}:${count}` })),
  ];
  // The user's ripgrep config may follow links out of the roots.
  const inside = new Set([...new Set(rows.map(({ path }) => path))].filter((path) => roots.find(path)));
  const lines = rows.filter(({ path }) => inside.has(path)).map(({ text }) => text);
  if (timedOut) lines.push("[The search ran out of time, so rows may be missing.]");
  else if (truncated) lines.push("[More rows follow. Raise the offset to see them.]");
  return lines.join("\n") || "[No matches.]";
}

export function describeShell({ output, exitCode, cwd, timedOut }: ShellResult): string {
  return `${output}${output === "" || output.endsWith("\n") ? "" : "\n"}[${timedOut ? "Timed out" : `Exit code ${exitCode}`} in ${cwd}]`;
}
