import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { editedConfig } from "../src/main/settings/config-edit.js";

const enable = (text: string, list = ["talaria"]) =>
  editedConfig(text, "config.yaml", "plugins", [{ path: ["enabled"], value: list }]);

test.each([
  ["an empty file", "", "plugins:\n  enabled:\n    - talaria\n"],
  ["no last newline", "a:   1 # one", "a:   1 # one\nplugins:\n  enabled:\n    - talaria\n"],
  ["an empty section", "plugins:\n\n# next\nb:  'x'\n", "plugins:\n  enabled:\n    - talaria\n\n# next\nb:  'x'\n"],
  ["a flow list", "plugins:\n  enabled: [] # none\nb: 010\n", "plugins:\n  enabled: [talaria] # none\nb: 010\n"],
  ["BOM and CRLF", "\uFEFFa: 1\r\n", "\uFEFFa: 1\r\nplugins:\r\n  enabled:\r\n    - talaria\r\n"],
  ["CR alone", "# mine\ra: 1\r", "# mine\ra: 1\rplugins:\r  enabled:\r    - talaria\r"],
  ["a file in flow style", "{a: 1}\n", "{a: 1, plugins: {enabled: [talaria]}}\n"],
  ["nothing to change", "plugins:   {enabled: [ talaria ]}", "plugins:   {enabled: [ talaria ]}"],
])("edits %s", (_, before, after) => {
  expect(enable(before)).toBe(after);
});

test("keeps the comments and layout of the list that it changes", () => {
  const around = (items: string) => `# top\nz:   1\nplugins:\n  # mine\n  enabled:\n${items}\n# below\na: "b"\n`;
  expect(enable(around("  - one # first\n"), ["one", "talaria"])).toBe(around("  - one # first\n  - talaria\n"));
});

test("a change does not leak through an anchor", () => {
  const edited = enable("base: &b\n  enabled: [x]\nplugins: *b\n");
  expect(parse(edited)).toEqual({ base: { enabled: ["x"] }, plugins: { enabled: ["talaria"] } });
});

test("a broken file is refused without quoting it", () => {
  expect(() => enable("key: [sk-secret\nb: }")).toThrow(/^config.yaml: (?!.*sk-secret).*line \d/s);
});

test("any text is stored as that text, and the other lines stay", () => {
  const awkward = fc.oneof(
    fc.string({ unit: "grapheme" }),
    fc.constantFrom("no", "on", "1:30", "~", "0x1", "a: b", "#"),
  );
  fc.assert(
    fc.property(awkward, (value) => {
      const edited = editedConfig("a:   1 # x\ntalaria:\n  b: 2\nc:  3\n", "f", "talaria", [{ path: ["k"], value }]);
      expect(parse(edited, { version: "1.1" }).talaria).toEqual({ b: 2, k: value });
      expect(edited).toMatch(/^a: {3}1 # x\n.*\nc: {2}3\n$/s);
    }),
    { seed: 1, numRuns: 200 },
  );
});
