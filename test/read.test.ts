import { execFileSync } from "node:child_process";
import {
  closeSync,
  existsSync,
  ftruncateSync,
  openSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { readPage } from "../src/common/files/read-page.js";
import { CHUNK_BYTES } from "../src/common/files/regular-file.js";
import { EXCERPT_BYTES, excerptMark, MAX_LINE_BYTES } from "../src/common/read.js";
import { mmapWriter } from "./support/indexed.js";
import { scratch, testEngine } from "./support/scratch.js";

const posix = process.platform !== "win32";
const fileWith = (content: string | Uint8Array) => join(scratch({ file: content }), "file");
const utf16le = (text: string) => Buffer.from(`\ufeff${text}`, "utf16le");

/** A file that has been still for long enough to be indexed. */
async function indexable(content: string) {
  const path = fileWith(content);
  await vi.waitUntil(() => readPage({ path, offset: 1, limit: 1 }).index, { timeout: 10_000 });
  return path;
}

describe("pages", () => {
  test.each([
    ["p\nq\nr", { limit: 2 }, { lines: ["p", "q"], totalLines: 3, truncated: true }],
    ["p\nq\nr", { offset: 3 }, { lines: ["r"], totalLines: 3, truncated: false }],
    ["p\nq\n", { limit: 2 }, { lines: ["p", "q"], totalLines: 2, truncated: false }],
    ["p\nq\n", { offset: 3 }, { lines: [], totalLines: 2, truncated: false }],
    ["\n\n", {}, { lines: ["", ""], totalLines: 2, truncated: false }],
    ["", {}, { lines: [], totalLines: 0, truncated: false }],
    ["\ufeff", {}, { lines: [], totalLines: 0, truncated: false }],
  ])("%j with %j", async (content, args, expected) => {
    const engine = await testEngine();
    expect(await engine.read({ path: fileWith(content), ...args })).toEqual(expected);
  });

  test("any page of any text is that slice of its lines, in every encoding", async () => {
    const engine = await testEngine();
    const path = fileWith("");
    const line = fc
      .tuple(fc.constantFrom("", "a", "語", "😀", "x\ry", "\ufeffz"), fc.constantFrom(1, 1, 1, 7, 9001, 22_000))
      .map(([text, times]) => text.repeat(times));
    const encode = fc.constantFrom(
      (text: string) => Buffer.from(`\ufeff${text}`),
      (text: string) => Buffer.from(text),
      (text: string) => utf16le(text),
      (text: string) => utf16le(text).swap16(),
    );
    const page = fc.record({ offset: fc.integer({ min: 1, max: 25 }), limit: fc.integer({ min: 1, max: 25 }) });
    const ends = fc.tuple(fc.constantFrom("\n", "\r\n"), fc.boolean());
    const property = fc.asyncProperty(
      fc.array(line, { maxLength: 25, size: "max" }),
      encode,
      ends,
      page,
      async (middle, encoded, [end, closed], { offset, limit }) => {
        const lines = ["first", ...middle, "last"];
        writeFileSync(path, encoded(lines.join(end) + (closed ? end : "")));
        expect(await engine.read({ path, offset, limit })).toEqual({
          lines: lines.slice(offset - 1, offset - 1 + limit),
          totalLines: lines.length,
          truncated: offset - 1 + limit < lines.length,
        });
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 150 });
  });

  test.each([999, CHUNK_BYTES - 3, CHUNK_BYTES - 2, CHUNK_BYTES - 1])("a character at byte %i is whole", async (at) => {
    const engine = await testEngine();
    const lines = [`${"a".repeat(at)}😀語 text`];
    expect((await engine.read({ path: fileWith(`${lines[0]}\n`) })).lines).toEqual(lines);
  });
});

test("a batch goes to the pool, and gives what lone reads give", async () => {
  const engine = await testEngine();
  const requests = [1, 2].map((offset) => ({ path: fileWith("a\nb\n"), offset }));
  const run = vi.spyOn(engine.context.pool, "run");
  const together = await Promise.all(requests.map((request) => engine.lanes.read.readPages([request])));
  expect(run).toHaveBeenCalledTimes(2);
  for (const [at, request] of requests.entries()) {
    expect(await engine.lanes.read.readPages([request])).toEqual(together[at]);
  }
  run.mockClear();
  await engine.lanes.read.readPages(requests.slice(1), { batched: true });
  expect(run).toHaveBeenCalledOnce();
});

describe("long lines", () => {
  test("a 50 MB line gives a short, marked excerpt", async () => {
    const engine = await testEngine();
    const path = fileWith(`before\nneedle${"語".repeat(17_000_000)}\r\nafter`);
    const excerpt = `needle${"語".repeat(Math.floor((EXCERPT_BYTES - 6) / 3))}${excerptMark(51_000_006)}`;
    expect((await engine.read({ path })).lines).toEqual(["before", excerpt, "after"]);
  });

  test.each(["\n", "\r\n", ""])("the longest whole line may end in %j", async (end) => {
    const engine = await testEngine();
    const line = "a".repeat(MAX_LINE_BYTES);
    expect((await engine.read({ path: fileWith(line + end) })).lines).toEqual([line]);
    expect((await engine.read({ path: fileWith(`${line}a${end}`) })).lines[0]).toContain("[truncated");
  });

  test("maxLineBytes cuts at a character", async () => {
    const engine = await testEngine();
    const { lines } = await engine.read({ path: fileWith("abcd\r\nabc語\r\nz"), maxLineBytes: 4 });
    expect(lines).toEqual(["abcd", `abc${excerptMark(6)}`, "z"]);
  });
});

describe("large files", () => {
  const lines = Array.from({ length: 40_000 }, (_, at) => `${at} ${"x".repeat(at % 9973 === 0 ? 70_000 : at % 31)}`);

  test("an indexed read gives the page that a scan gives", async () => {
    const path = await indexable(`\ufeff${lines.join("\n")}`);
    const { index } = readPage({ path, offset: 1, limit: 1 });
    const edges = [...(index?.newlinesBefore ?? []), lines.length].flatMap((before) => [before + 1, before + 2]);
    for (const offset of edges) {
      expect(readPage({ path, offset, limit: 3, index })).toEqual({ page: readPage({ path, offset, limit: 3 }).page });
    }
  });

  test("an edit that keeps the size and the modification time is seen", async () => {
    const engine = await testEngine();
    const path = await indexable(lines.join("\n"));
    expect((await engine.read({ path, offset: 30_000, limit: 1 })).lines).toEqual([lines[29_999]]);
    const { atime, mtime } = statSync(path);
    writeFileSync(path, lines.join("\n").replace("\n", " "));
    utimesSync(path, atime, mtime);
    expect(await engine.read({ path, offset: 30_000, limit: 1 })).toMatchObject({
      lines: [lines[30_000]],
      totalLines: lines.length - 1,
    });
  });

  test.runIf(process.platform === "linux")("a write through a mapping that stays open is seen", async () => {
    const engine = await testEngine();
    const path = fileWith(lines.join("\n"));
    const write = mmapWriter();
    await write(path, "x", true);
    await vi.waitUntil(() => readPage({ path, offset: 1, limit: 1 }).index, { timeout: 10_000 });
    const page = () => engine.read({ path, offset: 30_000, limit: 1 });
    expect((await page()).lines).toEqual([lines[29_999]]);
    await write(path, "\n", true);
    expect((await page()).lines).toEqual([lines[29_998]]);
  });

  test.runIf(posix)("a scan stops when it is cancelled", async () => {
    const engine = await testEngine();
    const path = fileWith("text\n".repeat(2000));
    const file = openSync(path, "r+");
    ftruncateSync(file, 2 ** 38);
    closeSync(file);
    const reading = engine.read({ path }, { signal: AbortSignal.timeout(300) });
    await expect(reading).rejects.toMatchObject({ code: expect.stringMatching(/cancelled|deadline/) });
  });
});

describe("what is not a text file", () => {
  test.runIf(posix)("a FIFO is refused, by name or through a link, and holds no thread", async () => {
    const engine = await testEngine();
    const folder = scratch({ plain: "text\n" });
    execFileSync("mkfifo", [join(folder, "notes.txt")]);
    symlinkSync("notes.txt", join(folder, "link"));
    for (const name of Array(4).fill(["notes.txt", "link"]).flat()) {
      await expect(engine.read({ path: join(folder, name) })).rejects.toMatchObject({ code: "not_a_file" });
    }
    expect((await engine.read({ path: join(folder, "plain") })).lines).toEqual(["text"]);
  });

  test.runIf(existsSync("/proc/self/limits"))("a /proc file is read, though its size is given as 0", async () => {
    const engine = await testEngine();
    expect((await engine.read({ path: "/proc/self/limits" })).lines[1]).toMatch(/^Max cpu time/);
    await expect(engine.read({ path: "/dev/zero" })).rejects.toMatchObject({ code: "not_a_file" });
  });

  test("each failure has its code, and spoils no other page", async () => {
    const engine = await testEngine();
    const folder = scratch({ binary: "a\0b", text: "fine" });
    const pages = await engine.lanes.read.readPages([
      { path: join(folder, "binary") },
      { path: join(folder, "text"), offset: 0 },
      { path: folder },
      { path: "" },
      { path: join(folder, "missing") },
      { path: join(folder, "text") },
    ]);
    expect(pages.map((page) => ("error" in page ? page.error.code : page.totalLines))).toEqual([
      "binary_file",
      "invalid_argument",
      "not_a_file",
      "invalid_argument",
      "not_found",
      1,
    ]);
  });

  test("the lane can be turned off", async () => {
    const engine = await testEngine({ read: { enabled: false } });
    await expect(engine.read({ path: fileWith("a") })).rejects.toMatchObject({ code: "lane_off" });
  });
});
