import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, chownSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import fc from "fast-check";
import Database from "libsql";
import { expect, onTestFinished, test } from "vitest";
import { builtFile } from "../src/common/package.js";
import { usageByPeriod } from "../src/main/store/slim-records.js";
import { Store } from "../src/main/store/store.js";
import { scratch } from "./support/scratch.js";

const OPEN = `const { Store } = await import("${pathToFileURL(builtFile("main/store/store.js"))}");
  const store = new Store(process.argv[1]);`;

function open(home = scratch()) {
  const store = new Store(home);
  onTestFinished(() => store.close());
  return store;
}

const add = (store: Store, text: string) => store.write((sql) => sql.run("INSERT INTO memory_files VALUES (?)", text));
const texts = (store: Store) =>
  store.read((sql) => sql.all<{ digest: string }>("SELECT digest FROM memory_files").map((row) => row.digest));

/** A store that another process made and closed. */
function made(rows = 1) {
  const home = scratch();
  const fill = `await store.write((sql) => {
    for (let row = 0; row < ${rows}; row++) sql.run("INSERT INTO memory_files VALUES (?)", "kept ".repeat(100));
  }); store.close();`;
  expect(spawnSync(process.execPath, ["--input-type=module", "-e", OPEN + fill, home]).status).toBe(0);
  return { home, path: join(home, "talaria.db") };
}

test("a new store is private and in WAL mode", async () => {
  const store = open(join(scratch(), "state"));
  expect(await store.check()).toMatchObject({ ok: true, bytes: 0 });
  expect(await store.read((sql) => sql.all("PRAGMA journal_mode"))).toEqual([{ journal_mode: "wal" }]);
  expect([store.path, `${store.path}-wal`].map((path) => statSync(path).mode & 0o077)).toEqual([0, 0]);
  expect((await store.check()).ok).toBe(true);
});

test("any text and any bytes come back as they went in", async () => {
  const store = open();
  const unit = fc.oneof(fc.constantFrom("\0", "\uffff", "\ud800", "\udc00", "0000"), fc.string({ unit: "binary" }));
  await fc.assert(
    fc.asyncProperty(fc.string({ unit }), fc.uint8Array(), async (text, bytes) => {
      const blob = Buffer.from(bytes);
      expect(await store.read((sql) => sql.all("SELECT ? AS text, ? AS blob", text, blob))).toEqual([{ text, blob }]);
    }),
    { seed: 1 },
  );
  await expect(store.read((sql) => sql.all("SELECT ?", true as never))).rejects.toThrow("boolean");
});

test("a write that throws leaves nothing", async () => {
  const store = open();
  const failed = store.write((sql) => {
    sql.run("INSERT INTO memory_files VALUES ('half')");
    throw new Error("stop");
  });
  await expect(failed).rejects.toThrow("stop");
  expect(await texts(store)).toEqual([]);
});

test("processes that start together and are killed lose no acknowledged write", async () => {
  const home = scratch();
  const loop = `const { writeSync } = await import("node:fs");
    for (let count = 0; ; count++) {
      const text = process.pid + " " + count;
      await store.write((sql) => sql.run("INSERT INTO memory_files VALUES (?)", text));
      writeSync(1, text + "\\n");
      await new Promise((resolve) => setTimeout(resolve, 1));
    }`;
  const writers = [30, 70, 110].map(async (killAt) => {
    const child = spawn(process.execPath, ["--input-type=module", "-e", OPEN + loop, home], { stdio: [0, "pipe", 2] });
    const ended = once(child, "exit");
    const acknowledged: string[] = [];
    for await (const line of createInterface({ input: child.stdout as NodeJS.ReadableStream })) {
      if (acknowledged.push(line) === killAt) child.kill("SIGKILL");
    }
    expect(await ended).toEqual([null, "SIGKILL"]);
    return acknowledged;
  });
  const acknowledged = (await Promise.all(writers)).flat();
  const store = open(home);
  expect(await texts(store)).toEqual(expect.arrayContaining(acknowledged));
  expect((await store.check()).ok).toBe(true);
});

test("a lock holds up neither reads nor the event loop, and writes keep their order", async () => {
  const store = open();
  await add(store, "first");
  const other = new Database(store.path);
  other.exec("BEGIN IMMEDIATE");
  await expect(add(store, "never")).rejects.toMatchObject({ code: "store_locked" });
  const waiting = ["a", "b", "c", "d"].map((text) => add(store, text));
  expect(await texts(store)).toEqual(["first"]);
  setTimeout(() => other.exec("ROLLBACK"), 20);
  await Promise.all(waiting);
  expect(await texts(store)).toEqual(["first", "a", "b", "c", "d"]);
});

test.each<[string, (path: string) => void, string]>([
  ["text", (path) => writeFileSync(path, "not a database ".repeat(99)), "store_damaged"],
  ["cut short", (path) => writeFileSync(path, readFileSync(path).subarray(0, -9000)), "store_damaged"],
  [
    "a spoilt page",
    (path) => writeFileSync(path, readFileSync(path).fill(0xa5, statSync(path).size - 8192)),
    "store_damaged",
  ],
  ["a newer version", (path) => writeFileSync(path, readFileSync(path).fill(9, 63, 64)), "store_too_new"],
  ["another program's", (path) => writeFileSync(path, readFileSync(path).fill(0, 60, 64)), "store_damaged"],
])("a store that is %s is reported and left as it is", async (_, spoil, code) => {
  const { home, path } = made(200);
  spoil(path);
  const bytes = readFileSync(path);
  const store = open(home);
  await expect(add(store, "more")).rejects.toMatchObject({ code, message: expect.stringContaining(path) });
  expect(await store.check()).toMatchObject({ ok: false, problem: { code } });
  expect(readFileSync(path).equals(bytes)).toBe(true);

  renameSync(path, `${path}.old`);
  for (const suffix of ["-wal", "-shm"]) rmSync(path + suffix, { force: true });
  await add(store, "afresh");
  expect(await texts(store)).toEqual(["afresh"]);
});

test("a full store refuses the write, keeps the rest and recovers", async () => {
  const store = open();
  await add(store, "first");
  await store.read((sql) => sql.all("PRAGMA max_page_count = 1"));
  await expect(add(store, "x".repeat(1e6))).rejects.toMatchObject({
    code: "store_unwritable",
    message: expect.stringContaining("full"),
  });
  await add(store, "second");
  expect(await texts(store)).toEqual(["first", "second"]);
});

test.skipIf(process.platform === "win32").for(["with", "without"])(
  "a read-only store %s its log is read, and takes the first write once it is mended",
  (log) => {
    const { home, path } = made();
    const isRoot = process.getuid?.() === 0;
    for (const suffix of ["-wal", "-shm"]) {
      if (log === "with") writeFileSync(path + suffix, "", { flag: "a" });
      else rmSync(path + suffix, { force: true });
    }
    for (const name of ["", ...readdirSync(home)]) {
      if (isRoot) chownSync(join(home, name), 65534, 65534);
      chmodSync(join(home, name), name ? 0o400 : 0o500);
    }
    onTestFinished(() => chmodSync(home, 0o700));
    // Root may write anything, so it gives up its rights once another store has loaded the code.
    const script = `await new Store(process.argv[2]).write(() => {});
      if (${isRoot}) process.setuid(65534);
      const { chmodSync, readdirSync } = await import("node:fs");
      const count = async () => (await store.read((sql) => sql.all("SELECT 1 FROM memory_files"))).length;
      console.log(await count(), (await store.check()).problem.code, await count());
      for (const name of ["", ...readdirSync(process.argv[1])]) chmodSync(process.argv[1] + "/" + name, 0o700);
      await store.write((sql) => sql.run("INSERT INTO memory_files VALUES ('more')"));
      console.log(await count());`;
    const args = ["--input-type=module", "-e", OPEN + script, home, scratch()];
    const { stdout, stderr } = spawnSync(process.execPath, args);
    expect(`${stderr}${stdout}`).toBe("1 store_unwritable 1\n2\n");
  },
);

test("sums over many requests are exact, and let other work run meanwhile", async () => {
  const store = open();
  const numbers = "WITH RECURSIVE n(i) AS (SELECT 7 UNION ALL SELECT i + 1 FROM n WHERE i < 20006)";
  await store.write((sql) =>
    sql.run(`${numbers} INSERT INTO slim_requests SELECT i, i, '', '', '', 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0 FROM n`),
  );
  let hasRun = false;
  setImmediate(() => (hasRun = true));
  expect(await usageByPeriod(store, 100, 12_000)).toMatchObject([
    { at: 100, requests: 12_000, toolTokens: 24_000 },
    { at: 12_100, requests: 7907, toolTokens: 15_814 },
  ]);
  expect(hasRun).toBe(true);
});
