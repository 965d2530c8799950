import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { fromVector, toMatrix, toVector } from "../src/common/rank.js";
import { buildKeywordIndex, countTerms, scoreKeywords } from "../src/workers/rank/bm25.js";
import { buildVocabulary, nearMiss } from "../src/workers/rank/spelling.js";
import { tokenize } from "../src/workers/rank/tokenize.js";
import { scoreVectors } from "../src/workers/rank/vectors.js";

const SEEDED = { seed: 4, numRuns: 100 };

describe("tokenize", () => {
  it.each([
    ["scheduling the jobs", "Schedule job"],
    ["café", "CAFE\u0301"],
    ["Straße", "STRASSE"],
    ["ｆｉｌｅ", "\ufefffile\r\n"],
    ["read_file", "read-file"],
    ["кота", "КОТ"],
    ["बिल्ली", "बिल्लियों"],
  ])("gives %s and %s the same terms", (left, right) => {
    expect(tokenize(left)).not.toEqual([]);
    expect(tokenize(left)).toEqual(tokenize(right));
  });

  it("splits identifiers, and keeps them whole too", () => {
    expect(tokenize("GitHub")).toEqual(["git", "hub", "github"]);
  });

  it("finds words in scripts without spaces", () => {
    expect(tokenize("画一只猫")).toContain("猫");
    expect(tokenize("明日のカレンダーを見せて")).toEqual(expect.arrayContaining(tokenize("カレンダー")));
  });

  it("gives the terms of two texts for the two joined, and none empty", () => {
    const text = fc.string({ unit: "grapheme" });
    fc.assert(
      fc.property(text, text, (left, right) => {
        const terms = tokenize(`${left}\n${right}`);
        expect(terms).toEqual([...tokenize(left), ...tokenize(right)]);
        expect(terms).not.toContain("");
      }),
      SEEDED,
    );
  });
});

it("scores BM25 as the formula does, however the documents are split into segments", () => {
  const words = fc.array(fc.constantFrom("cat", "dog", "fish", "bird"), { minLength: 1 });
  fc.assert(
    fc.property(fc.array(words, { minLength: 1 }), fc.nat(10), (documents, cut) => {
      const terms = documents.map((document) => countTerms(document.join(" ")));
      const scores = scoreKeywords([terms.slice(0, cut), terms.slice(cut)].map(buildKeywordIndex), countTerms("cat"));
      const holders = documents.filter((document) => document.includes("cat")).length;
      const rarity = Math.log(1 + (documents.length - holders + 0.5) / (holders + 0.5));
      for (const [at, document] of documents.entries()) {
        const count = document.filter((word) => word === "cat").length;
        const length = (document.length * documents.length) / documents.flat().length;
        expect(scores[at]).toBeCloseTo((rarity * count * 2.2) / (count + 1.2 * (0.25 + 0.75 * length)), 4);
      }
    }),
    SEEDED,
  );
});

it.each([5, 384, 1000])("scores vectors of %i components as a plain dot product does, across blocks", (width) => {
  const vectors = Array.from({ length: 700 }, (_, row) =>
    toVector(Array.from({ length: width }, (_, at) => Math.sin(row * at + row + at))),
  );
  const query = vectors[3] as Uint8Array;
  const components = fromVector(query);
  const scores = scoreVectors(toMatrix(vectors), query);
  expect(scores[3]).toBeCloseTo(1, 5);
  for (const [row, vector] of vectors.entries()) {
    const dot = fromVector(vector).reduce((sum, value, at) => sum + value * (components[at] as number), 0);
    expect(scores[row]).toBeCloseTo(dot, 4);
  }
});

it.each([
  ["weathr", "weather"],
  ["waether", "weather"],
  ["leather", undefined],
  ["whiter", undefined],
])("reads %s as %s", (typed, meant) => {
  expect(nearMiss(buildVocabulary(["weather", "window"]), typed)).toBe(meant);
});
