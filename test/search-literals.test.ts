import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { rgPath } from "@vscode/ripgrep";
import fc from "fast-check";
import { expect, test } from "vitest";
import { type Required, requiredLiterals } from "../src/main/lanes/search/index/literals.js";
import { scratch } from "./support/scratch.js";

const PLAIN = { literal: false, ignoreCase: false };

function show(required: Required | undefined): string | undefined {
  const choices = required?.choices.map((branches) => `(${branches.map(show).join(" or ")})`);
  return required && [...required.texts, ...(choices ?? [])].join(" and ");
}

test.for([
  ["def parse_args", "def parse_args"],
  ["class \\w+Error\\(", "class  and Error("],
  ["first.*second", "first and second"],
  ["alpha|bravo", "(alpha or bravo)"],
  ["alpha|b", undefined],
  ["alpha|", undefined],
  ["(?:alpha|bravo)_tail", "_tail and (alpha or bravo)"],
  ["(alpha)?bravo", "bravo"],
  ["(alpha){0,3}(bravo){2}", "bravo"],
  ["colou?rful", "colo and rful"],
  ["abcd+efg", "abcd and defg"],
  ["abcde+?*", "abcd"],
  ["[Ff]oo[.]bar", "Foo.bar"],
  ["[]abcd]efgh[^]ijkl][[:alpha:]mnop]", "efgh"],
  ["[+-[]abcd]", undefined],
  ["\\x41bcde\\p{Greek}\\pLfghi\\u0041jklm", "bcde and fghi and jklm"],
  ["(?P<name>word)\\b", "word"],
  ["(?x) a b c d e", undefined],
  ["abcd)|(x", undefined],
  ["привет", "привет"],
  ["(?i)привет", undefined],
  ["(?i)日本語", "日本語"],
  ["(?i:café au lait)", " au lait"],
] as const)("%s requires %s", ([pattern, required]) => {
  expect(show(requiredLiterals(pattern, PLAIN))).toBe(required);
});

test("plain text is required whole", () => {
  expect(show(requiredLiterals("f(x)[0]|\\d?", { ...PLAIN, literal: true }))).toBe("f(x)[0]|\\d?");
});

test("any string is read without a fault, and deep nesting is given up", () => {
  fc.assert(
    fc.property(fc.string({ unit: "binary" }), (pattern) => void requiredLiterals(pattern, PLAIN)),
    { seed: 3, numRuns: 2000 },
  );
  expect(requiredLiterals(`${"(".repeat(2000)}word${")".repeat(2000)}`, PLAIN)).toBeUndefined();
});

const WORDS = ["abab", "aab", "b", "a", "ABAB", "éé", "ÉÉ", "語語", " ", "-", "]", "[", "41", "{2}", "."];
const SYNTAX =
  String.raw`| ? * + ?? +? {0} {2} {0,1} {1,} . ^ $ \b \B \< \b{end} \w \s \x61 \x{62} \u0061 \pL \p{Ll} \. \- \] \[
  [ab] [aA] [^a] []a] [^]a] [a-] [ -[] [a[b]] [[:alpha:]] [a&&b] [\]] [ ] ( ) (?i) (?-i) (?x) (?-u) (?U) # \ `.split(
    /\s+/,
  );

const { pattern } = fc.letrec<{ pattern: string; group: string }>((tie) => ({
  pattern: fc
    .array(
      fc.oneof(
        { maxDepth: 3 },
        { arbitrary: fc.constantFrom(...WORDS, "abab", "abab"), weight: 5 },
        { arbitrary: fc.constantFrom(...SYNTAX, "[ -[]", "|", "?"), weight: 4 },
        tie("group"),
      ),
      { minLength: 1, maxLength: 4 },
    )
    .map((parts) => parts.join("")),
  group: fc
    .tuple(fc.constantFrom("(", "(?:", "(?i:", "(?x:", "(?<n>"), tie("pattern"))
    .map(([start, inner]) => `${start}${inner})`),
}));

function holds(line: string, { texts, choices }: Required): boolean {
  const fold = (text: string) => text.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
  return (
    texts.every((text) => fold(line).includes(fold(text))) &&
    choices.every((branches) => branches.some((branch) => holds(line, branch)))
  );
}

test("every line that rg matches holds what its pattern requires", { timeout: 600_000 }, () => {
  const longer = (lines: string[]) => lines.flatMap((line) => WORDS.map((word) => line + word));
  const lines = [WORDS, longer(WORDS), longer(longer(WORDS))].flat();
  const file = join(scratch({ lines: lines.join("\n") }), "lines");
  let matched = 0;
  fc.assert(
    fc.property(pattern, (regex) => {
      const required = requiredLiterals(regex, PLAIN);
      if (!required) return;
      const found = spawnSync(rgPath, ["--no-config", "-e", regex, file], { encoding: "utf8" }).stdout;
      matched += Number(found !== "");
      expect(found.split("\n").filter((line) => line && !holds(line, required))).toEqual([]);
    }),
    { seed: Number(process.env.SEED ?? 4), numRuns: Number(process.env.RUNS ?? 1500) },
  );
  expect(matched).toBeGreaterThan(100);
});
