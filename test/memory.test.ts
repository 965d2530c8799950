import { appendFileSync, cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { type Caller, scopesOf } from "../src/common/caller.js";
import { hermesProfile } from "../src/main/config.js";
import { Engine } from "../src/main/engine.js";
import { toPassages } from "../src/main/lanes/memory/passages.js";
import { talaria } from "./support/cli.js";
import { modelFolder } from "./support/embedding-model.js";
import { scratch, testEngine } from "./support/scratch.js";

const path = await modelFolder();
const NO_MODEL = { model: { enabled: false } };
const OWNER: Caller = { platform: "cli", sender: "", chat: "", group: false, owner: true, session: "s" };
const PROJECT = `listens on port 8443;uses PostgreSQL 15;has 17 contributors;is written in Go;logs to /var/log/x
  ;is owned by the payments team;uses Redis for caching;has a 30 second timeout;runs on Kubernetes;ships on Tuesdays
  ;has 3 replicas;stores secrets in Vault;has a staging site in Frankfurt;backs up nightly;uses gRPC between services
  ;has 85% test coverage;is licensed under MIT;retries failed requests;alerts by pager;keeps docs in the wiki
  ;needs Node 20;allows 100 requests a second;uses feature flags;started in 2021;builds with Bazel;has a dark theme
  ;uses OAuth for login;tracks bugs in Jira;costs 4000 dollars a month;deploys from the main branch`
  .split(";")
  .map((fact) => `Project X ${fact.trim()}`);

function profile(files: Record<string, string | Uint8Array>) {
  const home = scratch({ "config.yaml": "talaria: {model: {enabled: false}}", ...files });
  const engine = new Engine(hermesProfile(home));
  onTestFinished(() => engine.close());
  const listed = async () => (await engine.lanes.memory.list({ oldestFirst: true })).memories;
  return { home, memory: engine.lanes.memory, listed, file: join(home, "memories/MEMORY.md") };
}

describe.for([
  ["without a model", NO_MODEL],
  ["with the model", path && { model: { path } }],
] as const)("recall %s", ([, settings]) => {
  let lender: Engine;
  beforeAll(() => {
    lender = new Engine({ home: "unused", settings: settings || NO_MODEL });
  });
  afterAll(() => lender.close());
  const check = test.skipIf(!settings);

  async function holding(texts: string[]) {
    const engine = new Engine({ home: scratch() }, lender);
    onTestFinished(() => engine.close());
    for (const text of texts) await engine.remember({ scope: "s", text });
    await engine.settled();
    return async (prompt: string, more = {}) =>
      (await engine.recall({ scope: "s", prompt, ...more })).map(({ text }) => text);
  }

  check("gives the note that is asked for, and nothing for an unrelated message", async () => {
    const recall = await holding(PROJECT);
    expect((await recall("X's port?"))[0]).toBe("Project X listens on port 8443");
    expect((await recall("Tell me about project X")).length).toBe(3);
    for (const prompt of ["17 times 3?", "thanks", "", "Write a haiku about rain"]) {
      expect(await recall(prompt), prompt).toEqual([]);
    }
  });

  check("follows a follow-up, and lets go at a change of subject", async () => {
    const notes = [
      "Heron listens on port 81",
      "Otter listens on port 82",
      "My dentist is Dr Rao",
      "The database is Postgres",
    ];
    const recall = await holding(notes);
    expect((await recall("And its port?", { previousPrompt: "Restart Heron" }))[0]).toBe(notes[0]);
    expect((await recall("which port?", { previousReply: "Otter is running." }))[0]).toBe(notes[1]);
    expect(await recall("Tell me more about that", { previousPrompt: "Who is my dentist?" })).toEqual([notes[2]]);
    expect(await recall("Which database?", { previousPrompt: "Who is my dentist?" })).toEqual([notes[3]]);
    expect(await recall("17 times 3?", { previousPrompt: "Who is my dentist?" })).toEqual([]);
  });

  check("works in other scripts", async () => {
    const notes = [
      "मेरी बिल्ली का नाम चमेली है",
      "बैठक सोमवार को दिल्ली में होगी",
      "我的护照放在书房的抽屉里",
      "Сервер стоит в Казани",
    ];
    const recall = await holding(notes);
    expect(await recall("बिल्ली का नाम क्या है?")).toEqual([notes[0]]);
    expect(await recall("护照在哪里")).toEqual([notes[2]]);
    expect(await recall("ГДЕ СЕРВЕР?")).toEqual([notes[3]]);
    expect(await recall("Какая завтра погода?")).toEqual([]);
  });

  check("finds a question at the end of a long paste", async () => {
    const recall = await holding([...PROJECT, "The dentist is Dr Rao"]);
    const prompt = `${"lorem ipsum ".repeat(100_000)}\nWho is the dentist?`;
    expect(await recall(prompt)).toContain("The dentist is Dr Rao");
  });
});

test.skipIf(!path)("vectors find meaning, last over a restart, and are rebuilt for another model", async () => {
  const home = scratch();
  const other = scratch();
  cpSync(path as string, other, { recursive: true });
  appendFileSync(join(other, "tokenizer_config.json"), "\n");
  const rows = [];
  for (const folder of [path, path, other]) {
    const engine = await testEngine({ model: { path: folder } }, home);
    await engine.remember({ scope: "s", id: "diet", text: "I never eat meat or fish" });
    await engine.settled();
    expect(await engine.recall({ scope: "s", prompt: "Suggest a dinner recipe" })).toMatchObject([{ id: "diet" }]);
    const query = "SELECT position, model FROM memory_vectors JOIN memory_tokens USING (position)";
    rows.push(...(await engine.context.store.read((sql) => sql.all<{ model: string }>(query))));
    await engine.close();
  }
  expect(rows).toEqual([rows[0], rows[0], { position: 2, model: expect.not.stringMatching(rows[0]?.model ?? "") }]);
});

test.skipIf(!path)("a search from the command line embeds no scope but those that it searches", async () => {
  const home = scratch({ "config.yaml": JSON.stringify({ talaria: { model: { path } } }) });
  for (const scope of ["owner", "guest"]) talaria(home, ["memory", "add", "--scope", scope, "The kiln is in Bergen"]);
  expect(talaria(home, ["memory", "search", "Where is the kiln?"]).stdout).toContain("Bergen");
  const { context } = new Engine(hermesProfile(home));
  onTestFinished(() => context.store.close());
  const embedded = await context.store.read((sql) =>
    sql.all("SELECT scope FROM memories JOIN memory_vectors USING (serial)"),
  );
  expect(embedded).toEqual([{ scope: "owner" }]);
});

test("filters on time and metadata, and keeps scopes apart", async () => {
  const engine = await testEngine(NO_MODEL);
  await engine.remember({ scope: "a", id: "old", text: "The gate is red", savedAt: "2020-01-01", metadata: { n: 1 } });
  await engine.remember({
    scope: "a",
    id: "new",
    text: "The gate is tan",
    savedAt: "2024-01-01",
    metadata: { n: "1" },
  });
  await engine.remember({ scope: "b", id: "other", text: "The gate is blue" });
  const ids = async (filter: object) =>
    (await engine.recall({ scope: "a", prompt: "gate", ...filter })).map(({ id }) => id);
  expect(await ids({})).toEqual(["new", "old"]);
  expect(await ids({ limit: 1 })).toEqual(["new"]);
  expect(await ids({ since: "2024-01-01" })).toEqual(["new"]);
  expect(await ids({ until: new Date("2024-01-01") })).toEqual(["old"]);
  expect(await ids({ metadata: { n: 1 } })).toEqual(["old"]);
  expect(await ids({ metadata: { n: true } })).toEqual([]);
  for (const since of ["01/02/2024", "2024-02-30"])
    await expect(ids({ since })).rejects.toThrow("since: Expected an ISO");
  for (const bad of [{ text: " \n" }, { text: "x".repeat(100_001) }, { scope: "" }, { metadata: { a: {} } }]) {
    const saved = engine.remember({ scope: "a", text: "fine", ...bad } as never);
    await expect(saved).rejects.toMatchObject({ code: "invalid_argument" });
  }
});

test("an index that follows another engine's changes equals a fresh one", async () => {
  const home = scratch();
  const [reader, writer] = [await testEngine(NO_MODEL, home), await testEngine(NO_MODEL, home)];
  const words = ["apple", "birch", "cedar", "daisy", "elder", "fern"];
  const filler = Array.from({ length: 2300 }, (_, n) => ({ scope: "s", id: `${n}`, text: `filler n${n}` }));
  await writer.lanes.memory.import(filler);
  const step = fc.tuple(fc.constantFrom("0", "1", "2047", "2048", "2299", "new"), fc.subarray(words));
  for (const [id, text] of fc.sample(step, { seed: 1, numRuns: 25 })) {
    await writer.remember({ scope: "s", id, text: text.join(" ") || "doomed" });
    if (text.length === 0) await writer.lanes.memory.forget({ ids: [id] });
    const fresh = new Engine({ home }, writer);
    const question = { scope: "s", prompt: "apple cedar fern", limit: 10 };
    expect(await reader.recall(question)).toEqual(await fresh.recall(question));
    await fresh.close();
  }
  expect(await reader.recall({ scope: "s", prompt: "n2100" })).toMatchObject([{ id: "2100" }]);
});

test("no two callers share a private scope, and only the owner outside a group reads the owner's", () => {
  const part = fc.string({ unit: fc.constantFrom("a", ":", "%3A", "owner"), maxLength: 2 });
  const caller = fc.record({ platform: part, sender: part, chat: part, group: fc.boolean(), owner: fc.boolean() });
  const scopes = (who: Omit<Caller, "session">) => scopesOf({ ...who, session: "" }, { memory: { owners: [] } });
  fc.assert(
    fc.property(caller, caller, (first, second) => {
      expect(scopes(first).read.includes("owner")).toBe(first.owner && !first.group);
      const { write = "" } = scopes({ ...first, owner: false });
      const isSame = (["platform", "sender", "chat"] as const).every((field) => first[field] === second[field]);
      expect(scopes(second).read.includes(write)).toBe(isSame && write !== "");
    }),
    { seed: 1, numRuns: 500 },
  );
});

describe("Hermes's files", () => {
  test("are read the same with a BOM, CRLF and loose delimiters, and keep them when an entry is forgotten", async () => {
    const { memory, listed, file } = profile({
      "memories/MEMORY.md": "\ufeffOne\r\n§\r\n\r\nTwo\r\nlines\r\n § \r\nThree\r\n§\r\nOne\r\n§\r\nFour",
    });
    const memories = await listed();
    expect(memories.map(({ text }) => text)).toEqual(["One", "Two\nlines", "Three", "Four"]);
    await memory.forget({ ids: [memories[0]?.id ?? ""] });
    expect(readFileSync(file, "utf8")).toBe("\ufeffTwo\r\nlines\r\n § \r\nThree\r\n§\r\nFour");
    expect(await memory.countStoreOnly()).toBe(0);
  });

  test("that are not UTF-8 are named, and not taken for empty", async () => {
    const { listed, file } = profile({ "memories/MEMORY.md": "Café" });
    const before = await listed();
    writeFileSync(file, Buffer.from("Café", "latin1"));
    await expect(listed()).rejects.toThrow("MEMORY.md is not UTF-8");
    writeFileSync(file, "Café");
    expect(await listed()).toEqual(before);
  });

  test("with no delimiters are recalled and forgotten line by line", async () => {
    const { memory, file } = profile({ "memories/MEMORY.md": PROJECT.join("\n") });
    const [found] = await memory.forTurn({ caller: OWNER, prompt: "X's port?" });
    expect(found?.text).toBe(PROJECT[0]);
    await memory.forget({ ids: [found?.key ?? ""] });
    expect(readFileSync(file, "utf8")).toBe(PROJECT.slice(1).join("\n"));
  });

  test("lose only the passage that is forgotten, even where a longer one holds its text", async () => {
    const { memory, listed, file } = profile({
      "memories/MEMORY.md": ["Never use tabs here", "use tabs", ...PROJECT].join("\n"),
    });
    await memory.forget({ ids: [(await listed())[1]?.id ?? ""] });
    expect(readFileSync(file, "utf8")).toBe(["Never use tabs here", ...PROJECT].join("\n"));
  });

  test("lose no character when cut into passages", () => {
    const unit = fc.constantFrom("word ", "End. ", "\n", "\n\n", "語".repeat(90), "😀".repeat(90));
    fc.assert(
      fc.property(fc.string({ unit, size: "large" }), (entry) => {
        const passages = toPassages(entry);
        expect(passages.join("").replace(/\s/g, "")).toBe(entry.replace(/\s/g, ""));
        expect(passages.every((passage) => passage.length <= 500 && !/\p{Cs}/u.test(passage))).toBe(true);
      }),
      { seed: 1 },
    );
  });
});

describe("talaria memory", () => {
  test("adds, searches, lists and forgets", () => {
    const { home } = profile({ "memories/USER.md": "Lives in Leith" });
    const run = (...args: string[]) => talaria(home, ["memory", ...args]);
    const { id } = run("add", "The gate code is 4711", "--meta", "floor=2", "--json").json();
    expect(run("search", "gate", "code", "--json").json()).toMatchObject([{ id, metadata: { floor: 2 } }]);
    expect(run("list", "--meta", "floor=2").stdout).toMatch(/\(owner\) The gate code is 4711\n1 memory\n$/);
    expect(run("forget", id, "absent")).toMatchObject({ status: 1, stderr: expect.stringContaining("absent") });
    expect(run("forget", id).stdout).toBe("Forgot 1 memory.\n");
    expect(run("list", "--json").json()).toMatchObject([{ text: "Lives in Leith", source: "USER.md" }]);
  });

  test("an export carries the rules", async () => {
    const [from, to] = [profile({}), profile({ "config.yaml": "talaria: {rules: {enabled: false}}" })];
    talaria(from.home, ["rules", "add", "Never use emoji"]);
    talaria(from.home, ["rules", "add", "--scope", "telegram:1:1", "Reply in French"]);
    const exported = talaria(from.home, ["memory", "export"]).stdout;
    const rulesOf = (home: string) =>
      talaria(home, ["rules", "list", "--json"])
        .json()
        .map((rule: object) => ({ ...rule, id: "", usedAt: 0 }));

    expect(talaria(to.home, ["memory", "import", "-"], {}, `${exported}{"rule": ""}`).stderr).toContain("line 3");
    expect(rulesOf(to.home)).toEqual([]);
    for (const _ of ["first", "again"]) talaria(to.home, ["memory", "import", "-"], {}, exported);
    expect(rulesOf(to.home)).toEqual(rulesOf(from.home));
    expect(talaria(from.home, ["memory", "export", "--scope", "owner"]).stdout).not.toContain("French");
  });

  test("exports and imports without loss, and imports nothing from a bad file", async () => {
    const [from, to] = [profile({}), profile({})];
    const text = fc.string({ unit: "binary" }).map((middle) => ` \0\r\n${middle}\ud800\u2028`);
    const metadata = fc.dictionary(text, fc.oneof(text, fc.integer(), fc.boolean()), { maxKeys: 2 });
    const record = fc.record({ scope: text, id: text, text, metadata, savedAt: fc.nat() });
    await from.memory.import(fc.sample(record, { seed: 1, numRuns: 50 }));
    const exported = talaria(from.home, ["memory", "export"]).stdout;

    const refused = talaria(to.home, ["memory", "import", "-"], {}, `${exported}{"scope": "s"}`);
    expect(refused).toMatchObject({ status: 2, stderr: expect.stringMatching(/line \d+: text/) });
    expect(await to.listed()).toEqual([]);
    for (const input of [`\ufeff${exported.replaceAll("\n", "\r\n\r\n")}`, exported]) {
      expect(talaria(to.home, ["memory", "import", "-"], {}, input).status).toBe(0);
      expect(await to.listed()).toEqual(await from.listed());
    }
    expect((await to.listed()).length).toBeGreaterThan(40);
  });
});
