import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ownWords } from "../src/common/own-words.js";
import { supersededBy } from "../src/main/lanes/rules/conflict.js";
import { detectRules } from "../src/main/lanes/rules/detect.js";

const RULES = [
  "be shorter",
  "no emoji",
  "answer in Spanish",
  "always use pnpm",
  "NO EMOJIS!!!",
  "Don’t commit unless I tell you to.",
  "When I paste a log, always start with the cause.",
  "Never use `any` in TypeScript.",
  "Could you be a bit more brief?",
  "Háblame en inglés.",
  "Bitte keine Emojis.",
  "Не используй смайлики",
  "请用中文回复",
  "日本語で話して",
];

describe("rules in a message", () => {
  test.each(RULES)("%s is a rule, in the user's words", (message) => {
    expect(detectRules(message)).toEqual([message]);
  });

  test.each([
    "this function is too long",
    "Make it shorter.",
    "Just this once, answer in French.",
    "What's the weather? Answer in Spanish.",
    "Write a poem. Never use the letter e.",
    "I get up early and always take the bus.",
    "I prefer Chinese.",
    "From now on the API returns JSON.",
    "Every time you click the button it reloads.",
    "Should I always use const?",
    "The contributing guide says, always use tabs.",
    "Look at this:\nAlways use tabs.",
    "Dear team,\n\nPlease always lock the door.\n\nIs my note polite?",
    "每次运行都报错",
  ])("%s is none", (message) => {
    expect(detectRules(message)).toEqual([]);
  });

  test.each([
    ["No emoji and be brief", ["No emoji", "be brief"]],
    ["Fix the import, and from now on never edit dist.", ["from now on never edit dist."]],
    ["Some ground rules:\n- never push to main\n- always write tests", ["never push to main", "always write tests"]],
  ])("%s is taken apart", (message, rules) => {
    expect(detectRules(message)).toEqual(rules);
  });

  test("quoted text, and what Hermes puts in a message, make no rule", () => {
    const wrappers = [
      (text: string) => `"${text}"`,
      (text: string) => `He wrote “Hello. ${text}” to me`,
      (text: string) => `> ${text}`,
      (text: string) => `\`\`\`\n${text}\n\`\`\``,
      (text: string) => `\`\`\`\n${text}`,
      (text: string) => `<output>\n${text}\n</output>`,
      (text: string) => `[Replying to: "x"]\n\n${text}"]\n\nhello`,
      (text: string) => `[IMPORTANT: Background process 1 completed.\nOutput\n${text}\n]`,
      (text: string) => `see a.md\n\n--- Attached Context ---\n\n${text}`,
      (text: string) => `${text}\n\n[New message]\n[Bo] hello`,
    ];
    for (const wrap of wrappers) {
      for (const rule of RULES) expect(detectRules(ownWords(wrap(rule))), wrap(rule)).toEqual([]);
    }
  });

  test("the user's own words count behind the gateway's notes, and with CRLF and a BOM", () => {
    expect(detectRules(ownWords('[Replying to your previous message: "Hi"]\n\n[Ann] no emoji'))).toEqual(["no emoji"]);
    expect(detectRules(ownWords("\uFEFFno emoji\r\n\r\nbe shorter\r\n"))).toEqual(["no emoji", "be shorter"]);
  });

  test("a rule is always a short part of the message", () => {
    const piece = fc.oneof(fc.constantFrom(...RULES, ", ", ". ", " and ", '"', ": "), fc.string({ unit: "grapheme" }));
    const property = fc.property(fc.array(piece), (pieces) => {
      const message = pieces.join("");
      for (const rule of detectRules(message)) {
        expect(rule.length).toBeLessThanOrEqual(300);
        expect(message.replace(/\s+/g, " ")).toContain(rule);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe("a newer rule", () => {
  test.each([
    ["be shorter", "Give me more detailed answers"],
    ["no emoji", "Emoji are fine again, you can use them."],
    ["No uses emojis.", "use emoji"],
    ["answer in Spanish", "Antworte bitte immer auf Deutsch."],
    ["answer in Spanish", "请用中文回复"],
    ["always use pnpm", "never use pnpm"],
    ["always use pnpm", "From now on use yarn, not pnpm"],
    ["Always use tabs in Go files", "Always use spaces in Go files"],
    ["Use metric.", "I prefer imperial units"],
    ["Call me Sam", "Call me Sammy"],
    ["Always run the tests before committing", "Never run tests before you commit"],
    ["Always add comments", "Stop adding comments"],
    ["Always ask before deleting files", "From now on don't ask before deleting files"],
  ])("replaces %s with %s", (older, newer) => {
    expect(supersededBy(newer)(older)).toBe(true);
  });

  test.each([
    ["be shorter", "no emoji"],
    ["never use npm", "always use pnpm"],
    ["always use pnpm", "always use uv"],
    ["Always use tabs in Go files", "Always use spaces in Python files"],
    ["answer in Spanish", "Always write commit messages in English"],
    ["be shorter", "Always give detailed reasons when you reject a design"],
    ["Never push to main", "Never push to production"],
    ["Always run the tests before committing", "Never run tests in production"],
    ["Call me Sam", "Don't call me sir"],
    ["Never drop tables in production", "Use tables in your answers"],
    ["Be direct", "Be polite"],
  ])("leaves %s beside %s", (older, newer) => {
    expect(supersededBy(newer)(older)).toBe(false);
  });
});
