import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, describe, expect, test, vi } from "vitest";
import type { Engine, SearchArgs } from "../src/main/index.js";
import { readIndexStatuses } from "../src/main/lanes/search/index/status.js";
import { cannotIndex, index, indexedSearches, mmapWriter } from "./support/indexed.js";
import { plainRipgrep } from "./support/ripgrep.js";
import { scratch, testEngine } from "./support/scratch.js";

afterEach(() => vi.unstubAllEnvs());

/** An indexed folder, and a search of it that must equal plain rg's and gives the matching paths. */
async function indexed(files: Parameters<typeof scratch>[0], { reportsChanges = false, git = false, path = "." } = {}) {
  const cwd = scratch(files);
  if (git) execFileSync("git", ["init", "--quiet", cwd]);
  const engine = await testEngine();
  await index(engine, { cwd, path }, reportsChanges);
  async function find(pattern: string, more: Partial<SearchArgs> = {}) {
    const args = { pattern, path, cwd, mode: "files" as const, ...more };
    const found = await engine.lanes.search.search(args, { reportsChanges });
    expect(found).toEqual(plainRipgrep(args));
    return found.files;
  }
  return { cwd, engine, find, settled: () => engine.lanes.search.settled() };
}

function states(engine: Engine) {
  return engine.lanes.search.status().folders.map(({ state, reason }) => reason ?? state);
}

function noise(files: number, bytes: number) {
  return Object.fromEntries(
    Array.from({ length: files }, (_, at) => [`f${at}`, randomBytes(bytes).toString("base64")]),
  );
}

describe.skipIf(cannotIndex)("the index", () => {
  test.for([false, true])("sees each shell command's writes at once (watched: %s)", async (reportsChanges) => {
    const files = { "a.txt": "old words\n", "node_modules/p/i.js": "old", ".gitignore": "node_modules\n" };
    const { cwd, engine, find, settled } = await indexed(files, { reportsChanges, git: true });
    const git = "git -c user.name=t -c user.email=t@example.com";
    for (const [command, pattern, paths] of [
      [`${git} add -A; ${git} commit -qm one; echo fresh > b.txt`, "fresh", ["./b.txt"]],
      ["cp -p a.txt .was; echo new words > a.txt; touch -r .was a.txt", "new words", ["./a.txt"]],
      ["mv b.txt c.txt", "fresh", ["./c.txt"]],
      ["git checkout -q a.txt", "old words", ["./a.txt"]],
      ["echo c.txt >> .gitignore", "fresh", []],
      ["echo node_modules > .gitignore", "fresh", ["./c.txt"]],
    ] as const) {
      expect((await engine.shell({ session: "s", cwd, command })).exitCode).toBe(0);
      expect(await find(pattern), command).toEqual(paths);
      await settled();
      const before = indexedSearches(engine);
      expect(await find(pattern), command).toEqual(paths);
      expect(indexedSearches(engine)).toBe(before + 1);
    }
    await index(engine, { cwd, path: "node_modules/p" });
    await engine.shell({ session: "s", cwd, command: "echo patched > node_modules/p/i.js" });
    expect(await find("patched", { path: "node_modules/p" })).toEqual(["node_modules/p/i.js"]);
  });

  test("is settled only once a sweep that its search left behind has ended", async () => {
    const { cwd, engine, find, settled } = await indexed({ a: "some words" });
    const { pool } = engine.context;
    const run = pool.run.bind(pool);
    const slow = vi.spyOn(pool, "run").mockImplementation((...args) => sleep(300).then(() => run(...args)));
    renameSync(join(cwd, "a"), join(cwd, "b"));
    expect(await find("some words")).toEqual(["./b"]);
    slow.mockRestore();
    await settled();
    expect(await find("some words")).toEqual(["./b"]);
    expect(indexedSearches(engine)).toBe(1);
  });

  test("rules files out", async () => {
    const { engine, find } = await indexed({ ...noise(300, 300), target: "a rare phrase" });
    const started = vi.spyOn((await import("../src/main/runtime/ripgrep.js")).Ripgrep.prototype, "run");
    expect(await find("rare phrase")).toEqual(["./target"]);
    expect(started.mock.calls.map(([{ args }]) => args.slice(args.indexOf("--") + 1))).toEqual([["./target"]]);
    expect(indexedSearches(engine)).toBe(1);
    started.mockRestore();
  });

  test("pages through more candidates than one batch holds", async () => {
    const files = Object.fromEntries(
      Array.from({ length: 700 }, (_, at) => [`d${at % 9}/f${at}`, `common ${at % 50}\n`]),
    );
    const { engine, find } = await indexed(files);
    for (const offset of [0, 90, 470, 690]) await find("common", { mode: "content", offset, limit: 20 });
    expect(await find("common.*49")).toHaveLength(14);
    expect(indexedSearches(engine)).toBe(5);
  });

  test("a page that fills early still shows a write to a file before its end", async () => {
    const files = Array.from({ length: 600 }, (_, at) => [`f${1000 + at}`, at % 2 ? "common words" : "other things"]);
    const { cwd, engine, find } = await indexed(Object.fromEntries(files));
    for (const name of ["f1002", "f1598"]) writeFileSync(join(cwd, name), "common words");
    expect(await find("common", { limit: 3 })).toEqual(["./f1001", "./f1002", "./f1003"]);
    expect(await find("common", { offset: 300 })).toEqual(["./f1598", "./f1599"]);
    expect(indexedSearches(engine)).toBe(2);
  });

  test("a page that fills early shows a new file before its end, and a later page one after it", async () => {
    const files = Array.from({ length: 600 }, (_, at) => [`d${100 + Math.floor(at / 2)}/f${at % 2}`, "common words"]);
    const { cwd, find } = await indexed(Object.fromEntries(files));
    writeFileSync(join(cwd, "d399/new"), "common words");
    expect(await find("common", { limit: 3 })).toEqual(["./d100/f0", "./d100/f1", "./d101/f0"]);
    writeFileSync(join(cwd, "d101/a"), "common words");
    expect(await find("common", { limit: 3 })).toEqual(["./d100/f0", "./d100/f1", "./d101/a"]);
    expect(await find("common", { offset: 600 })).toEqual(["./d399/f1", "./d399/new"]);
  });

  test("goes on serving while files come and go", async () => {
    const { cwd, engine, find } = await indexed({ a: "kept words", b: "kept words" });
    rmSync(join(cwd, "b"));
    mkdirSync(join(cwd, "new"));
    writeFileSync(join(cwd, "new/c"), "other text");
    expect(await find("kept words")).toEqual(["./a"]);
    expect(indexedSearches(engine)).toBe(1);
    expect(await find("other text")).toEqual(["./new/c"]);
  });

  test("sees a second write through a mapping that stays open", async () => {
    const write = mmapWriter();
    const { cwd, find, settled } = await indexed({ a: "..........\n" });
    await write(join(cwd, "a"), "first", true);
    expect(await find("first")).toEqual(["./a"]);
    await settled();
    await write(join(cwd, "a"), "second");
    expect(await find("second")).toEqual(["./a"]);
  });

  test("finds text across its read blocks, in UTF-16, and by Unicode's case rules", async () => {
    const { engine, find } = await indexed({
      across: `${"x".repeat(256 * 1024 - 3)}straddle`,
      kelvin: "\u212Ailo\u017F",
      wide: Buffer.from("\uFEFFsixteen", "utf16le"),
    });
    expect(await find("straddle")).toEqual(["./across"]);
    expect(await find("(?i)kilos")).toEqual(["./kelvin"]);
    expect(indexedSearches(engine)).toBe(2);
    expect(await find("sixteen")).toEqual(["./wide"]);
  });

  test("follows git's global ignore file, a nested repository and a parent's rules", async () => {
    const home = scratch({ listed: "" });
    vi.stubEnv("HOME", home);
    const files = {
      "sub/a": "word",
      "sub/b": "word",
      "sub/c": "word",
      "sub/in/d": "word",
      "sub/in/.git/info/exclude": "",
    };
    const { cwd, find, settled } = await indexed(files, { git: true, path: "sub", reportsChanges: true });
    for (const [file, text, left] of [
      [join(home, ".gitconfig"), "[core]\n  excludesFile = ~/listed\n", 4],
      [join(home, "listed"), "a\n", 3],
      [join(cwd, ".gitignore"), "b\n", 2],
      [join(cwd, "sub/in/.git/info/exclude"), "d\n", 1],
    ] as const) {
      writeFileSync(file, text);
      expect(await find("word")).toHaveLength(left);
      await settled();
    }
  });

  test("follows rg's config file, and stands aside for a flag that it cannot allow for", async () => {
    const config = join(scratch({ config: "--smart-case\n--hidden\n" }), "config");
    vi.stubEnv("RIPGREP_CONFIG_PATH", config);
    const { engine, find, settled } = await indexed({ ".a": "Some ÉTÉ", b: "else" });
    expect(await find("some été")).toEqual(["./.a"]);
    expect(indexedSearches(engine)).toBe(1);
    writeFileSync(config, "--invert-match\n");
    expect(await find("absent")).toEqual(["./b"]);
    await settled();
    expect(await find("absent")).toEqual(["./b"]);
    expect(states(engine)).toEqual(["ripgrep's config file holds --invert-match"]);
  });

  test("notices when the searched path comes to mean another folder", async () => {
    const cwd = scratch({ "one/a": "first", "two/a": "second", "three/a": "third" });
    symlinkSync("one", join(cwd, "link"));
    const engine = await testEngine();
    const place = { cwd, path: "link" };
    const find = async (pattern: string) =>
      (await engine.lanes.search.search({ ...place, pattern }, { reportsChanges: true })).matches;
    await index(engine, place, true);
    rmSync(join(cwd, "link"));
    symlinkSync("two", join(cwd, "link"));
    expect(await find("second")).toHaveLength(1);
    await engine.lanes.search.settled();
    renameSync(join(cwd, "two"), join(cwd, "old"));
    renameSync(join(cwd, "three"), join(cwd, "two"));
    expect(await find("third")).toHaveLength(1);
  });

  test("shares one sweep in a batch, and needs none once it has swept ahead", async () => {
    const { cwd, engine, find, settled } = await indexed({ a: "some words" }, { reportsChanges: true });
    const tasks = vi.spyOn(engine.context.pool, "run");
    const sweeps = () => tasks.mock.calls.filter(([, name]) => name === "sweepFiles").length;
    await engine.batch(Array(12).fill({ tool: "search", args: { pattern: "words", path: ".", cwd } }));
    expect(sweeps()).toBe(1);
    engine.lanes.search.expectChanges();
    await settled();
    await find("words");
    expect(sweeps()).toBe(2);
  });

  test.runIf(process.platform === "linux")("is ready for the next search after a folder is deleted", async () => {
    const { cwd, engine, find, settled } = await indexed({ a: "words", "build/b": "words" }, { reportsChanges: true });
    rmSync(join(cwd, "build"), { recursive: true });
    await vi.waitFor(() => expect(engine.lanes.search.status().folders).toMatchObject([{ watched: false }]));
    engine.lanes.search.expectChanges();
    await settled();
    expect(await find("words")).toEqual(["./a"]);
    expect(engine.lanes.search.status().folders).toMatchObject([{ watched: true, searches: 1 }]);
  });

  test("rejects a bad pattern even when no file could match", async () => {
    const { cwd, engine } = await indexed({ a: "text" });
    const search = engine.search({ pattern: "absent\\p{Nonsense}", path: ".", cwd });
    await expect(search).rejects.toMatchObject({ code: "invalid_pattern" });
  });

  test("evicts the least recently used folder, and refuses one that cannot fit", async () => {
    const engine = await testEngine({ index: { max_memory_mb: 1 } });
    const [first, second, huge] = [5, 5, 12].map((files) => scratch(noise(files, 120_000))) as [string, string, string];
    for (const path of [first, second]) await index(engine, { path });
    expect(engine.lanes.search.status().folders.map(({ path }) => path)).toEqual([second]);
    await index(engine, { path: huge });
    expect(states(engine)[0]).toBe("Its index needs over 1 MB");
    expect(engine.lanes.search.status().bytes).toBeLessThan(2 ** 20);
  });

  test("leaves alone a home folder, a folder of too many files and one that is searched once", async () => {
    const engine = await testEngine({ index: { max_files: 5 } });
    const home = scratch({ a: "" });
    vi.stubEnv("HOME", home);
    await engine.search({ pattern: "once", path: scratch({ a: "" }) });
    for (const path of [home, scratch(noise(6, 1))]) await index(engine, { path });
    expect(states(engine)).toEqual(["It holds over 5 files", "It is or holds the home folder"]);
  });

  test("is turned off by TALARIA_INDEX", async () => {
    const { engine, find } = await indexed({ a: "text" });
    vi.stubEnv("TALARIA_INDEX", "0");
    expect(await find("text")).toEqual(["./a"]);
    expect(states(engine)).toEqual([]);
  });

  test("shows other processes what it holds, privately, and writes nothing into the tree", async () => {
    const { cwd, engine } = await indexed({ a: "text" }, { reportsChanges: true });
    const { home } = engine.context.config;
    const [own = ""] = readdirSync(join(home, "index"));
    expect(statSync(join(home, "index", own)).mode & 0o077).toBe(0);
    const leftOver = join(home, "index", `${execFileSync("sh", ["-c", "printf $$"])}-killed.json`);
    writeFileSync(leftOver, "{}");
    expect(readIndexStatuses(home)).toMatchObject([
      { pid: process.pid, folders: [{ path: cwd, state: "ready", files: 1 }] },
    ]);
    expect(existsSync(leftOver)).toBe(false);
    await engine.close();
    expect(readIndexStatuses(home)).toEqual([]);
    expect(readdirSync(cwd)).toEqual(["a"]);
  });
});
