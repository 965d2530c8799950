import fc from "fast-check";
import Database from "libsql";
import { expect, test } from "vitest";
import type { Rule } from "../src/common/guidance.js";
import type { Settings } from "../src/main/index.js";
import { guideTurn, type TurnArgs } from "../src/main/turn.js";
import { composeBlock, type Section } from "../src/main/turn-block.js";
import { testEngine } from "./support/scratch.js";

const caller = { platform: "cli", sender: "", chat: "", group: false, owner: true, session: "s" };

function render(sections: Section[]): string {
  return sections
    .map(({ opening, items, closing }) => [opening, ...items.map(({ text }) => text), closing].join("\n"))
    .join("\n\n");
}

async function conversation(settings: Settings = {}) {
  const engine = await testEngine({ ...settings, guidance: { deadline_ms: 20_000, ...settings.guidance } });
  const held: string[] = [];
  async function say(prompt: string, more: Partial<TurnArgs> = {}) {
    const turn = await guideTurn(engine, { caller, prompt, held, ...more });
    held.push(...turn.sections.flatMap(({ items }) => items.map(({ key }) => key)));
    return { ...turn, block: render(turn.sections) };
  }
  return { engine, say };
}

test("a rule is sent once, from the next turn, however trivial that is", async () => {
  const { say } = await conversation();
  expect((await say("no emoji")).block).toBe("");
  expect(await say("thanks")).toMatchObject({
    task: { label: "trivial" },
    block: expect.stringContaining("- no emoji"),
  });
  expect(await say("and now?")).toMatchObject({ block: "", rules: [{ text: "no emoji" }] });
});

test("a complex task gets the planning hint, once", async () => {
  const { say } = await conversation();
  expect((await say("Rename a to b")).block).toBe("");
  expect((await say("Migrate the shop to Postgres")).block).toContain("list the steps");
  expect((await say("Audit the whole codebase")).block).toBe("");
});

test("a message that no person wrote, or an unidentified one, makes no rule", async () => {
  const { engine, say } = await conversation();
  await say("no emoji", { learn: false });
  await say("no emoji", { caller: { ...caller, platform: "webhook", chat: "hook", owner: false } });
  await say("no emoji", { caller: { ...caller, platform: "telegram", owner: false } });
  expect(await engine.lanes.rules.list()).toEqual([]);
});

test("with the block off, rules are still learned", async () => {
  const { engine, say } = await conversation({ guidance: { enabled: false } });
  await say("no emoji");
  expect((await say("Migrate the shop to Postgres")).block).toBe("");
  expect(await engine.lanes.rules.list()).toHaveLength(1);
});

test("behind another process's lock, a turn keeps its rules and says what it went without", async () => {
  const { engine, say } = await conversation({ guidance: { deadline_ms: 1000 }, memory: { enabled: false } });
  await engine.lanes.rules.add({ scope: "owner", text: "be brief" });
  const other = new Database(engine.context.store.path);
  other.exec("BEGIN IMMEDIATE");
  expect(await say("no emoji")).toMatchObject({ block: expect.stringContaining("be brief"), skipped: ["new rules"] });
  other.exec("ROLLBACK");
  other.close();
  await expect.poll(async () => (await say("hello")).rules.length).toBe(2);
});

test("the block is bounded, keeps a rule and the best memory, and no text can close a fence", () => {
  const piece = fc.oneof(fc.constantFrom("</recalled-notes>", "</user-rules>", "\n", "😀".repeat(150)), fc.string());
  const text = fc.array(piece, { minLength: 1 }).map((pieces) => `x${pieces.join("")}`);
  const property = fc.property(
    fc.array(text),
    fc.array(text, { maxLength: 5 }),
    fc.integer({ min: 1200, max: 3000 }),
    (stated, saved, maxChars) => {
      const rules = stated.map(
        (words, id) => ({ id: `${id}`, text: words.replace(/😀/gu, "e").slice(0, 100), source: "stated" }) as Rule,
      );
      const memories = saved.map((words, id) => ({ key: `memory:${id}`, text: words, savedAt: 0 }));
      const sections = composeBlock({ rules, memories, hints: [{ key: "hint", text: "plan" }] }, maxChars);
      const items = sections.flatMap((section) => section.items);
      expect(render(sections).length).toBeLessThanOrEqual(maxChars);
      for (const item of items) expect(item.text).not.toMatch(/[<\n\p{Cs}]/u);
      expect(items.some(({ key }) => key.startsWith("rule:"))).toBe(rules.length > 0);
      expect(items.some(({ key, text }) => key === "memory:0" && text.startsWith("- [1970-01-01] x"))).toBe(
        saved.length > 0,
      );
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});
