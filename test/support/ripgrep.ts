import { spawnSync } from "node:child_process";
import { rgPath } from "@vscode/ripgrep";
import type { SearchArgs, SearchResult } from "../../src/main/index.js";

function modeFlags({ mode, pattern, context = 0, countMatches }: SearchArgs) {
  if (mode === "names") return ["--files", "--null", "-g", pattern];
  if (mode === "files") return ["-l", "--null", "-e", pattern];
  if (mode === "count") return [countMatches ? "--count-matches" : "-c", "-H", "--null", "-e", pattern];
  return ["--json", `-C${context}`, "-e", pattern];
}

/** What a plain, sorted rg finds, read from another form of output than the engine's. Undefined if rg fails. */
export function plainRipgrep(args: SearchArgs & { cwd: string }): SearchResult | undefined {
  const { mode = "content", glob, offset = 0, limit = 50, skipFolders = [] } = args;
  const flags = [
    ...modeFlags(args),
    ...(glob ? ["-g", glob] : []),
    ...(args.ignoreCase ? ["-i"] : []),
    ...(args.literal ? ["-F"] : []),
    ...(args.unrestricted ? ["--hidden", "--no-ignore"] : []),
    ...skipFolders.flatMap((name) => ["-g", `!**/${name}/**`]),
  ];
  const options = { cwd: args.cwd, encoding: "utf8", maxBuffer: 2 ** 28 } as const;
  const { stdout, status } = spawnSync(rgPath, ["--sort=path", ...flags, "--", args.path], options);
  if (status === 2) return undefined;
  const records = stdout.split(mode === "names" || mode === "files" ? "\0" : "\n").slice(0, -1);
  const page = <Row>(rows: Row[]) => ({
    rows: rows.slice(offset, offset + limit),
    truncated: rows.length > offset + limit,
  });
  if (mode === "content") {
    const events = records.map((record) => JSON.parse(record));
    const { rows, truncated } = page(events.filter(({ type }) => type === "match" || type === "context"));
    const matches = rows.map(({ type, data }) => ({
      path: data.path.text,
      line: data.line_number,
      text: (data.lines.text ?? Buffer.from(data.lines.bytes, "base64").toString()).replace(/\r?\n?$/, ""),
      ...(type === "context" && { context: true as const }),
    }));
    return { matches, truncated };
  }
  const { rows, truncated } = page(records);
  if (mode !== "count") return { matches: [], files: rows, truncated };
  const counts = rows.map((row) => row.split("\0")).map(([path = "", count]) => ({ path, count: Number(count) }));
  return { matches: [], counts, truncated };
}
