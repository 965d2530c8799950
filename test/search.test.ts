import { execFileSync } from "node:child_process";
import { chmodSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { toBytes } from "../src/common/path-order.js";
import { Rows } from "../src/main/lanes/search/rows.js";
import { plainRipgrep } from "./support/ripgrep.js";
import { scratch, testEngine } from "./support/scratch.js";

const posixTest = test.skipIf(process.platform === "win32");

afterEach(() => vi.unstubAllEnvs());

function manyFiles(count: number, text: string) {
  return Object.fromEntries(Array.from({ length: count }, (_, at) => [`d${at % 7}/f${at}.txt`, text]));
}

test("each mode gives its rows in path order", async () => {
  const cwd = scratch({ "b.txt": "one\ntwo two\n", "a/z.txt": "two\n", "a-b.md": "two\ntwo\n", "c.txt": "none\n" });
  const engine = await testEngine();
  const ask = (more: object) => engine.search({ pattern: "two", path: ".", cwd, ...more });
  expect(await ask({ glob: "*.txt" })).toEqual({
    matches: [
      { path: "./a/z.txt", line: 1, text: "two" },
      { path: "./b.txt", line: 2, text: "two two" },
    ],
    truncated: false,
  });
  expect((await ask({ mode: "files" })).files).toEqual(["./a/z.txt", "./a-b.md", "./b.txt"]);
  expect((await ask({ mode: "count" })).counts?.map(({ count }) => count)).toEqual([1, 2, 1]);
  expect((await ask({ mode: "names", pattern: "*.txt", offset: 1 })).files).toEqual(["./b.txt", "./c.txt"]);
});

test("pages have no repeats or gaps, and say honestly whether there is more", async () => {
  const path = scratch(manyFiles(40, "hit\nhit\nhit\n"));
  const engine = await testEngine({ index: { enabled: false } });
  const all = plainRipgrep({ pattern: "hit", path, cwd: path, limit: 999 })?.matches;
  for (let times = 0; times < 10; times++) {
    const pages = await Promise.all([0, 50, 100].map((offset) => engine.search({ pattern: "hit", path, offset })));
    expect(pages.map(({ matches, truncated }) => `${matches.length} ${truncated}`)).toEqual([
      "50 true",
      "50 true",
      "20 false",
    ]);
    expect(pages.flatMap(({ matches }) => matches)).toEqual(all);
  }
  expect((await engine.search({ pattern: "hit", path, offset: 70 })).truncated).toBe(false);
});

test("dense matches give the same page, whichever walk wins", async () => {
  const path = scratch(manyFiles(600, "hit\n".repeat(60)));
  const engine = await testEngine({ index: { enabled: false } });
  for (const mode of ["content", "files", "count"] as const) {
    const args = { pattern: "hit", path, cwd: path, mode, offset: 7, limit: 3 };
    expect(await engine.search(args)).toEqual(plainRipgrep(args));
  }
});

test("a catch-all glob opens no hidden folder, and a bad glob is an error", async () => {
  const path = join(scratch({ ".h/x.cfg": "set", ".h/.cache/y.cfg": "set" }), ".h");
  const engine = await testEngine();
  for (const glob of ["*", "*.cfg", "*", "**/*", "*"]) {
    expect((await engine.search({ mode: "names", pattern: glob, path })).files).toEqual([join(path, "x.cfg")]);
    expect((await engine.search({ mode: "files", pattern: "set", glob, path })).files).toEqual([join(path, "x.cfg")]);
    await engine.lanes.search.settled();
  }
  await expect(engine.search({ pattern: "set", glob: "[", path })).rejects.toMatchObject({ code: "invalid_pattern" });
});

test("a glob with a slash starts from the searched folder", async () => {
  const path = scratch({ "src/a.ts": "x", "b.ts": "x" });
  const { files } = await (await testEngine()).search({ pattern: "x", mode: "files", glob: "src/*.ts", path });
  expect(files).toEqual([join(path, "src/a.ts")]);
});

posixTest.for(["--dry", "->", "=go", "it's", "\\$\\(x\\)"])("the pattern %s is only a pattern", async (pattern) => {
  const text = "use --dry -> =go it's $(x)";
  const names = ["-", "a:12:b-3-c.txt", "line\nbreak: binary", "q'$(x)"];
  const cwd = scratch(Object.fromEntries(names.map((name) => [name, `${text}\nafter\n`])));
  const engine = await testEngine();
  const rowsOf = (path: string) => [
    { path, line: 1, text },
    { path, line: 2, text: "after", context: true },
  ];
  const { matches } = await engine.search({ pattern, path: ".", cwd, context: 1 });
  expect(matches).toEqual(names.flatMap((name) => rowsOf(`./${name}`)));
  expect((await engine.search({ pattern, path: "-", cwd, context: 1 })).matches).toEqual(rowsOf("./-"));
});

test("files as people save them give the same lines", async () => {
  const text = "first\nsecond 語 🙂\n";
  const path = scratch({
    a: text,
    b: `\uFEFF${text.replaceAll("\n", "\r\n")}`,
    c: Buffer.from(`\uFEFF${text.replaceAll("\n", "\r\n")}`, "utf16le"),
    d: text.trimEnd(),
  });
  const { matches } = await (await testEngine()).search({ pattern: "^first|語", path });
  expect(matches.map((match) => match.text)).toEqual(Array(4).fill(["first", "second 語 🙂"]).flat());
});

test("a 50 MB line gives a short, marked excerpt", async () => {
  const path = scratch({ huge: `${"x".repeat(50_000_000)}needle\n` });
  const { matches } = await (await testEngine()).search({ pattern: "needle", path });
  expect(matches.map(({ text }) => text)).toEqual([`${"x".repeat(2000)} [... omitted end of long line]`]);
});

test("a config file cannot change the form of the result", async () => {
  const config = [
    "--heading",
    "--color=always",
    "--column",
    "--json",
    "--stats",
    "--vimgrep",
    "-b",
    "--max-count=1",
    "-i",
  ];
  const cwd = scratch({ ".config": config.join("\n"), a: "Hit\nhit\n" });
  vi.stubEnv("RIPGREP_CONFIG_PATH", join(cwd, ".config"));
  const { matches } = await (await testEngine()).search({ pattern: "hit", path: ".", cwd });
  expect(matches).toEqual([{ path: "./a", line: 1, text: "Hit" }]);
});

posixTest("bad input gets an error that names its cause", async () => {
  const cwd = scratch({ a: "text", blob: "text\0" });
  execFileSync("mkfifo", [join(cwd, "pipe")]);
  symlinkSync("pipe", join(cwd, "link"));
  const engine = await testEngine();
  for (const [args, code, cause] of [
    [{ pattern: "a(" }, "invalid_pattern", "unclosed group"],
    [{ pattern: "a\\nb" }, "invalid_pattern", "not allowed"],
    [{ pattern: "a\0" }, "invalid_argument", "NUL"],
    [{ pattern: "a".repeat(100_001) }, "invalid_argument", "pattern"],
    [{ limit: 0 }, "invalid_argument", "limit"],
    [{ path: "missing" }, "not_found", "missing"],
    [{ path: "link" }, "not_a_file", "link"],
    [{ path: "blob" }, "binary_file", "blob"],
  ] as const) {
    const failure = { code, message: expect.stringContaining(cause) };
    await expect(engine.search({ pattern: "text", path: ".", cwd, ...args })).rejects.toMatchObject(failure);
  }
});

test.skipIf(!process.getuid?.())("an unreadable file is an error only when nothing was found", async () => {
  const path = scratch({ open: "seen text" });
  writeFileSync(join(path, "shut"), "secret text");
  chmodSync(join(path, "shut"), 0);
  const engine = await testEngine();
  for (let times = 0; times < 3; times++) {
    expect((await engine.search({ pattern: "text", path })).matches).toHaveLength(1);
    await expect(engine.search({ pattern: "secret", path })).rejects.toMatchObject({ code: "permission_denied" });
    await engine.lanes.search.settled();
  }
});

test("output cut anywhere, with files in any order, gives the same rows", () => {
  const file = fc.record({ name: fc.stringMatching(/^[ab/é:-]{1,5}$/), lines: fc.integer({ min: 1, max: 5 }) });
  const files = fc.uniqueArray(file, { selector: ({ name }) => name, maxLength: 30 });
  fc.assert(
    fc.property(files, fc.integer({ min: 1, max: 20 }), fc.integer({ min: 1, max: 40 }), (found, needed, chunk) => {
      const rowsOf = (list: typeof found) =>
        list.flatMap(({ name, lines }) =>
          Array.from({ length: lines }, (_, line) => `${toBytes(name)}\0${line}:x\0\n`),
        );
      const output = rowsOf(found).join("");
      const rows = new Rows("content", needed);
      for (let at = 0; at < output.length; at += chunk) rows.read(output.slice(at, at + chunk));
      const key = (name: string) => Buffer.from(name.replaceAll("/", "\0"));
      const sorted = found.toSorted((a, b) => Buffer.compare(key(a.name), key(b.name)));
      const kept = rows.files().flatMap(({ pathBytes, rows }) => rows.map((row) => `${pathBytes}\0${row}\n`));
      expect(kept.slice(0, needed)).toEqual(rowsOf(sorted).slice(0, needed));
    }),
    { seed: 2, numRuns: 500 },
  );
});
