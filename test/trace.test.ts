import { describe, expect, test } from "vitest";
import { DAY_MS } from "../src/common/time.js";
import type { ReportedCall, TurnReport } from "../src/common/trace.js";
import { referencesIn } from "../src/main/lanes/trace/references.js";
import { toTrace } from "../src/main/lanes/trace/to-trace.js";
import { testEngine } from "./support/scratch.js";

function call(
  tool: string,
  args: Record<string, string>,
  result: object | string | null,
  more: Partial<ReportedCall> = {},
): ReportedCall {
  return {
    ...{ tool, lane: "stock", startMs: 0, ms: 1, nested: false, spilled: false },
    args: Object.fromEntries(Object.entries(args).map(([name, value]) => [name, [value]])),
    result: result === null || typeof result === "string" ? result : JSON.stringify(result),
    ...more,
  };
}

function report(more: Partial<TurnReport>): TurnReport {
  const facts = { turn: "t", scope: "owner", session: "s", platform: "cli", startedAt: Date.now(), ms: 5 };
  const nothing = {
    task: null,
    rules: [],
    memories: [],
    skipped: [],
    calls: [],
    untracedCalls: 0,
    answer: "",
    context: "",
  };
  return { ...facts, ...nothing, end: "completed", ...more };
}

describe("a turn's trace", () => {
  test.each([
    ["ok", call("terminal", {}, { output: '"error": "in the output"', exit_code: 0, error: null })],
    ["ok", call("terminal", {}, { exit_code: 1, exit_code_meaning: "No matches found (not an error)" })],
    ["ok", call("read_file", {}, { content: "1|[OUTPUT TRUNCATED]", truncated: false })],
    ["failed", call("terminal", {}, { exit_code: 2 })],
    ["failed", call("web_extract", {}, { results: [{ error: "404" }] })],
    ["failed", call("todo", {}, null)],
    ["truncated", call("search_files", {}, '{"truncated": true}\n\n[Hint: use offset=50]')],
    ["truncated", call("mcp_dump", {}, "text", { spilled: true })],
    ["blocked", call("terminal", {}, { error: "no", status: "blocked" })],
    ["blocked", call("write_file", {}, { error: "Refused by a plugin" }, { ms: null })],
    ["cancelled", call("terminal", {}, "[Tool execution cancelled — skipped]", { ms: null })],
  ])("has the outcome %s", (outcome, made) => {
    expect(toTrace(report({ calls: [made] })).calls[0]?.outcome).toBe(outcome);
  });

  test("finds paths and URLs in prose, and nothing else", () => {
    const answer = `Node.js and/or TCP/IP, 24/7, e.g. os.path or /help. See \`src/a.ts:12\`, /etc/hosts, b.py and
      [docs](https://example.org/a_(b)). Also https://example.org/c, C:\\work\\d.txt, 请看lib/e.go文件`;
    expect(referencesIn(answer).map(({ text }) => text)).toEqual([
      ...["https://example.org/a_(b)", "https://example.org/c"],
      ...["src/a.ts", "/etc/hosts", "b.py", "C:\\work\\d.txt", "lib/e.go"],
    ]);
  });

  test("lists the sources, and doubts only what nothing showed", () => {
    const calls = [
      call("read_file", { path: "data.ts" }, { content: "1|x" }),
      call("terminal", { command: "ls lib" }, { output: "one.py\ntwo.py", exit_code: 0 }),
      call("web_search", { query: "q" }, { hits: ["https://example.org/used", "https://example.org/unused"] }),
    ];
    const answer =
      "/work/data.ts, lib/two.py, given.md, https://example.org/used; a.ts, other/one.py, https://example.org/us";
    const trace = toTrace(report({ calls, answer, context: "The folder is /work. Look at given.md" }));
    expect([trace.files, trace.urls]).toEqual([["data.ts", "lib/two.py"], ["https://example.org/used"]]);
    expect(trace.uncertainty.reasons).toEqual(
      ["https://example.org/us", "a.ts", "other/one.py"].map((name) => `The answer names ${name}, which no call saw`),
    );
    expect(trace.uncertainty.level).toBe("high");
  });

  test("uncertainty follows what happened", () => {
    const failed = call("terminal", { command: "make" }, { exit_code: 2 });
    const passed = call("terminal", { command: "make" }, { exit_code: 0 });
    const of = (more: Partial<TurnReport>) => toTrace(report(more)).uncertainty;
    expect(of({ calls: [passed] })).toEqual({ score: 0, level: "low", reasons: [] });
    expect(of({ calls: [failed, passed] })).toMatchObject({
      level: "low",
      reasons: ["terminal make failed, then succeeded"],
    });
    expect(of({ calls: [passed, failed] })).toMatchObject({ level: "medium", reasons: ["terminal make failed"] });
    expect(of({ memories: [{ key: "m", secret: false, score: 0.3, weak: true }] }).reasons).toEqual([
      "Recall was weak",
    ]);
  });

  test.each([
    "mysql -u root -phunter2 shop",
    "deploy --password hunter2",
    "echo '-----BEGIN RSA PRIVATE KEY-----\nhunter2",
    "deploy --api-key='a hunter2'",
    "curl -u ann:hunter2 example.org",
    "git clone https://ann:hunter2@example.org/r",
    "curl 'https://example.org/?a=1&access_token=hunter2'",
  ])("hides the secret in %s", (command) => {
    const trace = toTrace(report({ calls: [call("terminal", { command }, { exit_code: 1 })] }));
    expect(JSON.stringify(trace)).not.toContain("hunter2");
  });
});

describe("the trace lane", () => {
  test("prunes by age and by number", async () => {
    const engine = await testEngine({ trace: { max_turns: 2 } });
    const stored = () => engine.context.store.read((sql) => sql.all("SELECT turn FROM traces ORDER BY id"));
    await engine.lanes.trace.record(report({ turn: "old", startedAt: Date.now() - 15 * DAY_MS }));
    expect(await stored()).toEqual([]);
    for (const turn of ["a", "b", "c", "c"]) await engine.lanes.trace.record(report({ turn }));
    expect(await stored()).toEqual([{ turn: "b" }, { turn: "c" }]);
  });

  test("gives latency by lane and period", async () => {
    const { trace } = (await testEngine()).lanes;
    const at = Math.floor(Date.now() / 60_000) * 60_000;
    const timed = (lane: string, ms: number | null, startMs = 0.5) => call("t", {}, "", { lane, ms, startMs });
    const reads = Array.from({ length: 100 }, (_, position) => timed("read", position + 1));
    await trace.record(report({ startedAt: at, calls: [...reads, timed("shell", 7.5, 61_000), timed("stock", null)] }));
    expect(await trace.latency({ bucketMs: 60_000 })).toEqual([
      { at, lane: "read", calls: 100, medianMs: 50, p95Ms: 95 },
      { at: at + 60_000, lane: "shell", calls: 1, medianMs: 7.5, p95Ms: 7.5 },
    ]);
  });
});
