import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { rgPath } from "@vscode/ripgrep";
import { counted, cycle, many } from "./inputs.js";
import { type Answer, assertHolds, type Part, type Trial, timed, type World } from "./world.js";

const PAGE_LINES = 80;
const BATCH_READS = 5;
const MAX_HITS = 40;

// Each round is a turn of a new conversation, since Hermes answers a repeated read with a stub.
const TIME_BATCH = `
model.script([call("read_file", **page) for page in pages])
hermes.turn("go", session)
result = {"ms": (model.received_at[-1] - model.answered_at[-2]) * 1000, "text": "\\n".join(model.tool_results())}`;
const TIME_PARALLEL = `
import json, time, hermes_tools
started = time.perf_counter()
pages = hermes_tools.parallel([{"tool": "read_file", "args": page} for page in PAGES])
ms = (time.perf_counter() - started) * 1000
print(json.dumps({"ms": ms, "text": json.dumps([page["content"][:400] + page["content"][-400:] for page in pages])}))`;

const ripgrep = (tree: string, ...args: string[]) =>
  execFileSync(rgPath, [...args, tree], { encoding: "utf8", maxBuffer: 2 ** 28 })
    .trim()
    .split("\n");
const linesOf = (path: string) => readFileSync(path, "utf8").split("\n");
/** The part of a line that reads the same in JSON and in plain text. */
const plainPart = (line = "") =>
  line
    .trim()
    .match(/[\w ]+/g)
    ?.reduce((a, b) => (b.length > a.length ? b : a)) ?? "";

/** Pages of the tree's long files. Each can tell whether an answer holds its first and last lines. */
function pagesOf({ tree, scale }: World) {
  const limit = PAGE_LINES * scale;
  const files = ripgrep(tree, "--count", "--sort=path", "^")
    .map((row) => ({ path: row.replace(/:\d+$/, ""), lines: Number(row.split(":").at(-1)) }))
    // Hermes cuts a result of more than 50,000 characters.
    .filter(({ path, lines }) => lines > limit + 200 && statSync(path).size < 40 * lines);
  assert.ok(files.length > 0, `No file of the tree has ${limit + 200} lines`);
  const page = (at: number) => ({ path: cycle(files, at * 7).path, offset: 1 + (at % 199), limit });
  function check(text: string, at: number): void {
    const { path, offset } = page(at);
    const lines = linesOf(path).slice(offset - 1, offset - 1 + limit);
    assertHolds(text, plainPart(lines[0]), plainPart(lines.at(-1)));
  }
  return { size: counted(limit, "lines"), page, check };
}

function batchesOf(world: World) {
  const { size, page, check } = pagesOf(world);
  const numbers = (call: number) => many(BATCH_READS, (at) => call * BATCH_READS + at);
  return {
    size: `${BATCH_READS} reads of ${size}`,
    pages: (call: number) => numbers(call).map(page),
    check: (text: string, call: number) => numbers(call).map((at) => check(text, at)),
  };
}

/** Each pattern comes with the files in which plain ripgrep finds it. */
async function searchTrial(world: World, mode: "content" | "names", cases: [string, string[]][]): Promise<Trial> {
  const { tree: path, engine, hermes, mcp } = world;
  const args = (call: number) => ({ pattern: cycle(cases, call)[0], path, limit: 50 });
  const target = mode === "names" ? "files" : mode;
  const ways = {
    Library: (call: number) => timed(() => engine.search({ ...args(call), mode })),
    Hermes: (call: number) => hermes.tool("search_files", { ...args(call), target }),
    MCP: (call: number) => mcp("search", { ...args(call), mode }),
  };
  // A folder is indexed once it is searched again and again.
  for (let pass = 0; pass < 2; pass++) {
    for (const way of Object.values(ways)) for (const call of cases.keys()) await way(call);
    await world.settle();
  }
  return {
    size: counted(ripgrep(path, "--files").length, "files"),
    ...ways,
    check: (text, call) => assertHolds(text, ...cycle(cases, call)[1]),
  };
}

/** Eight of the items that occur at most `MAX_HITS` times, each with the files that have it. */
function rareAmong(rows: [item: string, file: string][]): [string, string[]][] {
  const files = new Map<string, string[]>();
  for (const [item, file] of rows) files.get(item)?.push(file) ?? files.set(item, [file]);
  const rare = [...files].filter(([, found]) => found.length <= MAX_HITS).sort(([a], [b]) => (a < b ? -1 : 1));
  return many(8, (at) => cycle(rare, Math.floor((at * rare.length) / 8)));
}

function changeTrial(world: World, change: (path: string, before: string, after: string) => Promise<Answer>): Trial {
  const { size, page } = pagesOf(world);
  const { path: source, limit } = page(0);
  const path = join(world.scratch(), "notes.txt");
  const version = (call: number) => `${linesOf(source).slice(0, limit).join("\n")}\nversion ${call}\n`;
  return {
    size,
    Hermes(call) {
      writeFileSync(path, version(call));
      return change(path, version(call), version(call + 1));
    },
    check(_, call) {
      assert.equal(readFileSync(path, "utf8"), version(call + 1));
      rmSync(path);
    },
  };
}

const lastLine = (text: string) => text.trimEnd().split("\n").at(-1);

export const files: Part = {
  read(world) {
    const { page, ...trial } = pagesOf(world);
    return {
      ...trial,
      Library: (call) => timed(() => world.engine.read(page(call))),
      Hermes: (call) => world.hermes.tool("read_file", page(call)),
      MCP: (call) => world.mcp("read", page(call)),
    };
  },

  "search content"(world) {
    const rows = ripgrep(world.tree, "--null", "--only-matching", String.raw`\b[a-z]{4,}[A-Z][a-z]{6,}\b`);
    const found = rareAmong(rows.map((row) => row.split("\0").reverse() as [string, string]));
    const cases = found.map(([word, paths]): [string, string[]] => [String.raw`\b${word}\b`, paths]);
    return searchTrial(world, "content", cases);
  },

  "search names"(world) {
    const paths = ripgrep(world.tree, "--files").filter((path) => /^[\w.-]{14,}$/.test(basename(path)));
    return searchTrial(world, "names", rareAmong(paths.map((path) => [basename(path), path])));
  },

  shell(world) {
    const { page, size, check } = pagesOf(world);
    function command(call: number): string {
      const { path, offset, limit } = page(call);
      return `sed -n ${offset},${offset + limit - 1}p '${path}'`;
    }
    return {
      size: `${size} of output`,
      Library: (call) => timed(() => world.engine.shell({ session: "bench", command: command(call) })),
      Hermes: (call) => world.hermes.tool("terminal", { command: command(call) }),
      MCP: (call) => world.mcp("shell", { command: command(call) }),
      check,
    };
  },

  write: (world) => changeTrial(world, (path, _, content) => world.hermes.tool("write_file", { path, content })),

  patch: (world) =>
    changeTrial(world, (path, before, after) =>
      world.hermes.tool("patch", { path, old_string: lastLine(before), new_string: lastLine(after) }),
    ),

  batch(world) {
    const { pages, ...trial } = batchesOf(world);
    const calls = (call: number) => pages(call).map((args) => ({ tool: "read", args }) as const);
    return {
      ...trial,
      Library: (call) => timed(() => world.engine.batch(calls(call))),
      Hermes: (call) => world.hermes.outside(TIME_BATCH, { pages: pages(call), session: `batch-${call}` }),
      MCP: (call) => world.mcp("batch", { calls: calls(call) }),
    };
  },

  "parallel()"(world) {
    const { pages, ...trial } = batchesOf(world);
    async function Hermes(call: number): Promise<Answer> {
      const code = TIME_PARALLEL.replace("PAGES", JSON.stringify(pages(call)));
      const { text } = await world.hermes.tool("execute_code", { code }, "script");
      assertHolds(text, '"status": "success"');
      return JSON.parse(JSON.parse(text).output);
    }
    return { ...trial, Hermes };
  },

  classify({ scale, engine, cli }) {
    const steps = (call: number) => many(scale, (at) => `git log -n ${call + at} | grep -i 'fix ${at}' | head -5`);
    // Every other command ends by writing.
    const command = (call: number) => steps(call).join(" && ") + (call % 2 ? " > log.txt" : "");
    return {
      size: counted(3 * scale, "programs"),
      Library: (call) => timed(() => engine.classify(command(call))),
      CLI: (call) => cli(["classify", "--json", command(call)]),
      check: (text, call) => assert.equal(JSON.parse(text).readOnly, call % 2 === 0),
    };
  },
};
