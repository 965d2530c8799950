import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import type { SearchArgs } from "../src/main/index.js";
import { cannotIndex, index, indexedSearches, mmapWriter } from "./support/indexed.js";
import { plainRipgrep } from "./support/ripgrep.js";
import { scratch, testEngine } from "./support/scratch.js";

const WORDS = ["alpha", "bravo", "delta", "Alpha", "kilos", "\u212Ailo\u017F", "émile", "ÉMILE", "日本語", "x(y)z"];
const FOLDERS = ["", "src", "src/deep", "src-b", "gen", ".hid", "empty", "é"];
const NAMES = ["a.py", "b.txt", "B.py", ".c.py", "d.log", "a", "é.py"];
const RULES = ["", "*.log", "gen/", "/src/deep", "*.py\n!a.py", "!.hid/", "a*", "src/*.txt", "*\n!*/\n!*.py"];
const RULE_FILES = [".gitignore", "src/.gitignore", ".ignore", "gen/.rgignore", ".git/info/exclude", "../.ignore"];
const PATTERNS = [
  ...WORDS,
  ...["(?i)KILOS", "(?i)émile", "alpha|delta", "bravo.*alpha", "^delta", "(alpha )?bravo", "[Aa]lpha", "lph", "alpha("],
];
const GLOBS = ["*.py", "*.{txt,log}", "a*", "?.py", "src/*", "!*.py", "**/b.txt", "gen*", "*hid"];

const { constantFrom: oneOf, record, constant } = fc;
const folder = oneOf(...FOLDERS);
const file = fc.tuple(folder, oneOf(...NAMES)).map((parts) => join(...parts));
const text = fc
  .array(fc.tuple(oneOf(...WORDS), oneOf(" ", "\n", "\r\n")), { minLength: 1, maxLength: 4 })
  .map((parts) => parts.flat().join(""));
const form = oneOf("plain", "plain", "plain", "bom", "utf16", "binary", "late binary");
const write = record({ kind: constant("write" as const), file, text, form });
const edit = fc.oneof(
  write,
  record({ kind: oneOf("same size", "mmap", "kept mmap", "hard link", "burst"), pick: fc.nat(), text }),
  record({ kind: oneOf("same size", "mmap", "kept mmap", "hard link", "replace"), pick: fc.nat(), text }),
  record({ kind: oneOf("rename", "symlink", "delete"), pick: fc.nat(), file }),
  record({ kind: oneOf("move folder", "remake folder"), folder, to: folder }),
  record({
    kind: constant("rules" as const),
    file: oneOf(...RULE_FILES, "../user/.config/git/ignore"),
    rules: oneOf(...RULES),
  }),
  record({ kind: oneOf("commit", "checkout") }),
);
const page = { limit: oneOf(2, 50), offset: oneOf(0, 0, 1) };
const content = record({
  ...page,
  pattern: oneOf(...PATTERNS),
  mode: oneOf("content", "content", "files", "count"),
  glob: fc.option(oneOf(...GLOBS), { nil: undefined, freq: 2 }),
  context: oneOf(0, 1),
});
const hint = record({
  pattern: oneOf(...PATTERNS),
  mode: constant("count" as const),
  countMatches: constant(true),
  ignoreCase: fc.boolean(),
  literal: fc.boolean(),
  unrestricted: fc.boolean(),
  glob: oneOf(undefined, undefined, "*.py"),
  skipFolders: oneOf([".git"], [".git", "gen", "deep"]),
});
const names = record({ ...page, mode: constant("names" as const), pattern: oneOf(...GLOBS) });
const step = record({
  edits: fc.array(edit, { maxLength: 2 }),
  queries: fc.array(fc.oneof(content, content, hint, names), { minLength: 2, maxLength: 4 }),
  settle: fc.boolean(),
});

type Edit = typeof edit extends fc.Arbitrary<infer Value> ? Value : never;

function encode(text: string, form: string) {
  if (form === "utf16") return Buffer.from(`\uFEFF${text}`, "utf16le");
  if (form === "binary") return `${text}\0${text}`;
  if (form === "late binary") return `${text}\n${"filler\n".repeat(12_000)}${text}\n\0${text}`;
  return form === "bom" ? `\uFEFF${text}` : text;
}

function put(path: string, content: string | Buffer) {
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.rmSync(path, { force: true });
  fs.writeFileSync(path, content);
}

function overwrite(path: string, text: string) {
  const { size, atime, mtime } = fs.statSync(path);
  fs.writeFileSync(path, Buffer.from(text).subarray(0, size), { flag: "r+" });
  fs.utimesSync(path, atime, mtime);
}

function burst(root: string) {
  const queueLimit = process.platform === "linux" ? fs.readFileSync("/proc/sys/fs/inotify/max_queued_events") : 16_384;
  const files = ["one", "two"].map((name) => fs.openSync(join(root, `.noise-${name}`), "w"));
  for (let event = 0; event < Math.min(Number(queueLimit), 100_000) + 500; event++)
    fs.writeSync(files[event % 2] as number, "x", 0);
  for (const file of files) fs.closeSync(file);
}

async function apply(root: string, edit: Edit, writeMapped: ReturnType<typeof mmapWriter>) {
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], {
      cwd: root,
      stdio: "ignore",
    });
  if (edit.kind === "write") return put(join(root, edit.file), encode(edit.text, edit.form));
  if (edit.kind === "rules") {
    fs.mkdirSync(dirname(join(root, edit.file)), { recursive: true });
    return fs.writeFileSync(join(root, edit.file), edit.rules);
  }
  if ("folder" in edit) {
    const [from, to] = [join(root, edit.folder), join(root, edit.to)];
    if (from === root || !fs.existsSync(from)) return fs.mkdirSync(from, { recursive: true });
    if (edit.kind === "move folder")
      return fs.existsSync(to) || to.startsWith(from) || !fs.existsSync(dirname(to)) || fs.renameSync(from, to);
    fs.rmSync(from, { recursive: true });
    return fs.mkdirSync(from);
  }
  if (!("pick" in edit)) {
    git("add", "-A");
    return edit.kind === "commit" ? git("commit", "--allow-empty", "-m", "step") : git("checkout", "-f", "HEAD");
  }
  const present = FOLDERS.flatMap((folder) => NAMES.map((name) => join(root, folder, name))).filter((path) =>
    fs.lstatSync(path, { throwIfNoEntry: false })?.isFile(),
  );
  const path = present[edit.pick % present.length];
  if (!path) return;
  if ("file" in edit) {
    const other = join(root, edit.file);
    if (edit.kind === "delete" || other === path) return fs.rmSync(path);
    put(other, "");
    fs.rmSync(other);
    return edit.kind === "rename" ? fs.renameSync(path, other) : fs.symlinkSync(path, other);
  }
  if (edit.kind.endsWith("mmap")) return writeMapped(path, edit.text, edit.kind === "kept mmap");
  if (edit.kind === "replace") {
    fs.writeFileSync(`${path}.tmp`, edit.text);
    return fs.renameSync(`${path}.tmp`, path);
  }
  if (edit.kind === "burst") burst(root);
  if (edit.kind !== "hard link") return overwrite(path, edit.text);
  const link = join(root, "../link");
  fs.rmSync(link, { force: true });
  fs.linkSync(path, link);
  overwrite(link, edit.text);
}

test.skipIf(cannotIndex).for([
  { caller: "the library", reportsChanges: false },
  { caller: "a caller that reports changes", reportsChanges: true },
])("after any edits, $caller gets what plain rg finds", { timeout: 600_000 }, async ({ reportsChanges }) => {
  const writeMapped = mmapWriter();
  const engine = await testEngine();
  const { search } = engine.lanes;
  const spelling = oneOf(".", "./", "absolute", "../tree");
  const history = fc.tuple(
    fc.array(write, { minLength: 12, maxLength: 20 }),
    fc.array(step, { minLength: 12, maxLength: 12 }),
    spelling,
  );
  let asked = 0;
  await fc.assert(
    fc.asyncProperty(history, async ([first, steps, spelled]) => {
      const cwd = join(scratch({ "tree/.noise-one": "", "tree/.noise-two": "" }), "tree");
      vi.stubEnv("HOME", join(cwd, "../user"));
      vi.stubEnv("XDG_CONFIG_HOME", undefined);
      execFileSync("git", ["init", "--quiet", cwd]);
      for (const edit of [...first, { kind: "commit" as const }]) await apply(cwd, edit, writeMapped);
      const place = { cwd, path: spelled === "absolute" ? cwd : spelled };
      await index(engine, place, reportsChanges);
      for (const { edits, queries, settle } of steps) {
        for (const edit of edits) await apply(cwd, edit, writeMapped);
        // Every other kind of edit must be caught by the watcher alone.
        if (edits.some(({ kind }) => /mmap|hard link/.test(kind))) search.expectChanges();
        for (const query of queries) {
          const args = { ...query, ...place } as SearchArgs & { cwd: string };
          const found = await search
            .search(args, { reportsChanges })
            .catch((error) => void expect(error.code).toBe("invalid_pattern"));
          expect(found, JSON.stringify(args)).toEqual(plainRipgrep(args));
          asked++;
          if (settle) await search.settled();
        }
      }
    }),
    { seed: Number(process.env.SEED ?? 6), numRuns: Number(process.env.RUNS ?? 5), endOnFailure: true },
  );
  vi.unstubAllEnvs();
  expect(indexedSearches(engine)).toBeGreaterThan(Math.min(asked / 5, 200));
});
