import { expect, test } from "vitest";
import type { Tool } from "../src/common/slim.js";
import { Catalog } from "../src/main/lanes/slim/catalog.js";
import { Schemas } from "../src/main/lanes/slim/delivery/plan.js";
import { worthAdding } from "../src/main/lanes/slim/policy.js";
import { testEngine } from "./support/scratch.js";

function gadgets(count: number, sentences: (position: number) => number = () => 20): Tool[] {
  return Array.from({ length: count }, (_, at) => ({
    type: "function",
    function: { name: `gadget_${at}`, description: `Operates gadget ${at}. `.repeat(sentences(at)) },
  }));
}

test.each([
  ["a sure tool goes first, however large", [0.9, 0.2], [0]],
  ["of two unsure tools the small one goes first", [0.2, 0.1], [1]],
  ["a faint match is not worth even a small schema", [0.01, 0.0002], []],
])("%s", async (_, chances, expected) => {
  const { context, lanes } = await testEngine();
  const catalog = new Catalog(
    gadgets(3000, (at) => (at === 0 ? 400 : 20)),
    context,
  );
  const settings = { ...lanes.slim.settingsFor(), top_k: 1, min_score: 0 };
  expect(worthAdding([0, 1], Float32Array.from(chances), catalog, new Set(), settings)).toEqual(expected);
});

test.each([
  ["a small catalogue's conversations share one list, and are supplied", 50, false],
  ["a large catalogue's conversations list", 90, true],
])("%s their first matches", async (_, count, isListed) => {
  const { delivery } = (await testEngine()).lanes.slim;
  for (const name of ["gadget_3", "gadget_7"]) {
    const plan = await delivery.plan(new Schemas(gadgets(count)), {
      session: name,
      entry: "cli",
      prompt: `Use ${name}`,
    });
    expect(plan).toMatchObject({ outcome: "slimmed", chosen: true });
    expect(plan.listed.includes(name)).toBe(isListed);
    expect(plan.supplied.some((schema) => schema.name === name)).toBe(!isListed);
  }
});
