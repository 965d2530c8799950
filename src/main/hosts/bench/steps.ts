import { statSync } from "node:fs";
import { relative, resolve } from "node:path";
import { TalariaError } from "../../../common/errors.js";
import type { ReadArgs } from "../../../common/read.js";
import type { Engine } from "../../engine.js";

const MAX_FILES_LOOKED_AT = 2000;
const ORDINARY_FILE_BYTES = 12_000;

/** One call, as the engine takes it and as Hermes does. */
export interface Step {
  call: string;
  /** Makes the call through the engine, and says what came back. */
  run(): Promise<string>;
  tool: string;
  args: object;
}

async function pickFiles(engine: Engine, folder: string): Promise<{ ordinary: string; large: string }> {
  const { files = [] } = await engine.search({
    pattern: "\\S",
    path: folder,
    mode: "files",
    limit: MAX_FILES_LOOKED_AT,
  });
  const sized = files.map((name) => resolve(folder, name)).map((path) => ({ path, size: statSync(path).size }));
  const ordinary = sized.find(({ size }) => size >= ORDINARY_FILE_BYTES);
  const large = sized.toSorted((a, b) => b.size - a.size)[0];
  if (!large) throw new TalariaError("invalid_argument", `${folder} holds no text file to read`);
  return { ordinary: (ordinary ?? large).path, large: large.path };
}

function commonestWord(lines: string[]): string {
  const counts = new Map<string, number>();
  for (const word of lines.join("\n").match(/\p{L}{4,20}/gu) ?? []) counts.set(word, (counts.get(word) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0] ?? "\\S";
}

/** Calls that fit what `folder` holds. None of them changes it. */
export async function stepsFor(engine: Engine, folder: string): Promise<Step[]> {
  const { ordinary, large } = await pickFiles(engine, folder);
  const word = commonestWord((await engine.read({ path: ordinary })).lines);
  const { totalLines } = await engine.read({ path: large, limit: 1 });

  const read = (call: string, args: ReadArgs): Step => ({
    call,
    tool: "read_file",
    args,
    async run() {
      const page = await engine.read(args);
      return `${page.lines.length} of ${page.totalLines} lines of ${relative(folder, args.path)}`;
    },
  });
  const search = (call: string, pattern: string, path: string): Step => ({
    call,
    tool: "search_files",
    args: { pattern, path, limit: 50 },
    async run() {
      const { matches, truncated } = await engine.search({ pattern, path, limit: 50 });
      return `${matches.length}${truncated ? "+" : ""} lines hold "${pattern}"`;
    },
  });
  const shell = (command: string): Step => ({
    call: command,
    tool: "terminal",
    args: { command, workdir: folder },
    async run() {
      const { output, exitCode } = await engine.shell({ session: "bench", command, cwd: folder });
      return `${JSON.stringify(output.trim())}, status ${exitCode}`;
    },
  });
  return [
    read("read 100 lines", { path: ordinary, limit: 100 }),
    read("read a page of 500", { path: large, offset: Math.max(1, Math.floor(totalLines / 2) - 250), limit: 500 }),
    search("search one file", word, ordinary),
    search("search the folder", word, folder),
    search("search, no match", `absent_${Date.now().toString(36)}`, folder),
    shell("echo hi"),
    shell("ls | wc -l"),
  ];
}
