import { describe, expect, test } from "vitest";
import { DAY_MS } from "../src/common/time.js";
import { answerChat } from "../src/main/hosts/chat/chat.js";
import type { Settings } from "../src/main/index.js";
import { talaria } from "./support/cli.js";
import { scratch, testEngine } from "./support/scratch.js";

async function rulesLane(settings?: Settings["rules"]) {
  const { rules } = (await testEngine({ rules: settings })).lanes;
  return {
    rules,
    texts: async () => (await rules.list()).map((rule) => rule.text),
    say: (text: string) => rules.learn({ scope: "a", platform: "telegram", session: "s", text, showsStyle: true }),
  };
}

describe("the rules lane", () => {
  test("a learned rule shows its source, replaces its opposite in its own scope, and can be undone", async () => {
    const { rules, say, texts } = await rulesLane();
    await rules.add({ scope: "b", text: "no emoji" });
    const [first] = await say("no emoji");
    expect(first).toMatchObject({ text: "no emoji", source: "learned", platform: "telegram", session: "s" });
    expect((await say("No emoji"))[0]?.id).toBe(first?.id);
    const [second] = await say("use emoji");
    expect(await texts()).toEqual(["no emoji", "use emoji"]);
    await rules.forget({ id: second?.id ?? "" });
    expect(await rules.list({ scopes: ["a"] })).toEqual([]);
  });

  test("inferred rules expire when unused, and stated ones never", async () => {
    const { rules, texts } = await rulesLane();
    const usedAt = Date.now() - 31 * DAY_MS;
    await rules.add({ scope: "a", text: "be brief", usedAt });
    await rules.add({ scope: "a", text: "no emoji", source: "learned", usedAt });
    const { rule } = await rules.add({ scope: "a", text: "no tables", source: "learned", usedAt: usedAt + 2 * DAY_MS });
    expect(await texts()).toEqual(["be brief", "no tables"]);
    await rules.markUsed([rule]);
    expect((await rules.list()).at(-1)?.usedAt).toBeGreaterThan(Date.now() - DAY_MS);
  });

  test("an imported rule keeps its dates, and yields to a newer opposite", async () => {
    const { rules, texts } = await rulesLane();
    await rules.add({ scope: "a", text: "be brief" });
    const old = { scope: "a", source: "imported", createdAt: 1000 } as const;
    expect((await rules.add({ ...old, text: "no emoji" })).rule.createdAt).toBe(1000);
    expect((await rules.add({ ...old, text: "Give detailed answers" })).rule.text).toBe("be brief");
    expect(await texts()).toEqual(["no emoji", "be brief"]);
  });

  test("a full list drops an inferred rule, and never a stated one", async () => {
    const { rules, say, texts } = await rulesLane({ max_rules: 2 });
    await rules.add({ scope: "a", text: "be brief" });
    await say("no emoji");
    await rules.add({ scope: "a", text: "always use pnpm" });
    await expect(rules.add({ scope: "a", text: "no tables" })).rejects.toMatchObject({ code: "too_large" });
    expect(await texts()).toEqual(["be brief", "always use pnpm"]);
  });

  test("observed style yields to a stated rule, and stays away once forgotten", async () => {
    const { rules, say } = await rulesLane();
    const chatter = async () => {
      for (let count = 0; count < 20; count++) await say("and then 😀");
    };
    await chatter();
    const [terse, emoji] = await rules.list();
    expect([terse?.source, emoji?.text]).toEqual(["observed", "Often uses emoji."]);
    await say("no emoji");
    await rules.forget({ id: terse?.id ?? "" });
    await chatter();
    expect((await rules.list()).map((rule) => rule.text)).toEqual(["no emoji"]);
  });

  test("observed style does not displace a rule", async () => {
    const { say, texts } = await rulesLane();
    await say("Give me more detailed answers");
    for (let count = 0; count < 20; count++) await say("go on");
    expect(await texts()).toEqual(["Give me more detailed answers"]);
  });

  test("nothing is learned with `learn` off", async () => {
    expect(await (await rulesLane({ learn: false })).say("no emoji")).toEqual([]);
  });

  test.each([" ", "x".repeat(301)])("an empty or overlong rule is refused", async (text) => {
    await expect((await rulesLane()).rules.add({ scope: "a", text })).rejects.toMatchObject({
      code: "invalid_argument",
    });
  });
});

test("in chat a user sees and changes only their own rules", async () => {
  const engine = await testEngine();
  const as = (sender: string, text: string) =>
    answerChat(text, engine, { platform: "telegram", sender, chat: sender, group: false, owner: false, session: "" });
  const id = (await as("ann", "rules add no emoji")).split(" ")[1];
  const { rule: shared } = await engine.lanes.rules.add({ scope: "profile", text: "be brief" });

  expect(await as("bo", "rules")).not.toContain("emoji");
  await expect(as("bo", `rules forget ${id}`)).rejects.toMatchObject({ code: "not_found" });
  await expect(as("bo", `rules forget ${shared.id}`)).rejects.toMatchObject({ code: "not_found" });
  expect(await as("", "rules add use emoji")).toContain("cannot tell who you are");
  expect(await as("ann", "rules list")).toMatch(/no emoji {2}\(stated on telegram/);
  expect(await as("ann", `rules forget ${id}`)).toBe("Forgot: no emoji");
});

test("talaria rules adds, lists and forgets", () => {
  const home = scratch();
  talaria(home, ["rules", "add", "always", "use", "pnpm"]);
  expect(talaria(home, ["rules", "add", "always use yarn"]).stdout).toMatch(/Added .*yarn.*\nRemoved .*pnpm/);
  const rules = talaria(home, ["rules", "list", "--json"]).json();
  expect(rules).toMatchObject([{ scope: "owner", text: "always use yarn", source: "stated" }]);
  expect(talaria(home, ["rules", "forget", rules[0].id]).status).toBe(0);
  expect(talaria(home, ["rules", "forget", rules[0].id])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("no rule"),
  });
});
