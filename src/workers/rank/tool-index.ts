import type { KeywordIndex } from "../../common/rank.js";
import { sharedCopy } from "../../common/shared-array.js";
import type { Tool } from "../../common/slim.js";
import { buildKeywordIndex, countTerms, documentFrequency, inverseFrequency, type Terms } from "./bm25.js";
import { buildVocabulary, type Vocabulary } from "./spelling.js";
import { tokenize } from "./tokenize.js";
import { describeTools, passagesOf, type ToolText } from "./tool-text.js";

const BOOSTS = { name: 3, toolset: 1, summary: 1.5, details: 0.7, parameterNames: 1, parameterText: 0.5, shared: 0.3 };
/** A word in the names of more of a toolset's tools than this points at none of them. */
const MAX_LINK_TARGETS = 6;
const LOOKUP_VERBS = new Set(tokenize("get list search find query lookup fetch load read retrieve"));

export interface ToolIndex {
  /** Every field, boosted. */
  text: KeywordIndex;
  /** Names and summaries only. */
  purposes: KeywordIndex;
  /** Each name's terms, weighted by their share of what is distinctive in it. */
  names: KeywordIndex;
  vocabulary: Vocabulary;
  /** For each tool, the number of its toolset. */
  groups: Uint32Array;
  /** Pairs of tools, of which the first names the second in its description. */
  mentions: Uint32Array;
  /** What makes a tool likely whatever the prompt. */
  traits: Record<string, Float32Array>;
}

export interface IndexedTools {
  index: ToolIndex;
  /** The texts to embed, two for each tool. */
  passages: string[];
  summaries: string[];
}

function purposeTerms({ name, toolset, summary }: ToolText): Terms {
  return countTerms(name, BOOSTS.name, countTerms(toolset, BOOSTS.toolset, countTerms(summary, BOOSTS.summary)));
}

function allTerms(text: ToolText): Terms {
  const terms = countTerms(text.boilerplate, BOOSTS.shared, purposeTerms(text));
  for (const field of ["details", "parameterNames", "parameterText"] as const) {
    countTerms(text[field].join(" "), BOOSTS[field], terms);
  }
  return terms;
}

function nameShares({ ownName }: ToolText, index: KeywordIndex): Terms {
  const rarities = [...new Set(tokenize(ownName))].map(
    (term) => [term, inverseFrequency(documentFrequency([index], term), index.lengths.length)] as const,
  );
  const total = rarities.reduce((sum, [, rarity]) => sum + rarity, 0);
  return new Map(rarities.map(([term, rarity]) => [term, rarity / total]));
}

/** Without a toolset, the first part of the name stands for one. */
function groupsOf(texts: ToolText[]): number[] {
  const numbers = new Map<string, number>();
  return texts.map(({ toolset, name }) => {
    const key = toolset || (name.match(/^(mcp_+)?[^_.]+/)?.[0] ?? name);
    if (!numbers.has(key)) numbers.set(key, numbers.size);
    return numbers.get(key) as number;
  });
}

/** Pairs each tool with those that offer a key that it wants. */
function link(offered: string[][], wanted: string[][]): Uint32Array {
  const holders = new Map<string, number[]>();
  for (const [tool, keys] of offered.entries()) {
    for (const key of new Set(keys)) if (!holders.get(key)?.push(tool)) holders.set(key, [tool]);
  }
  const pairs = wanted.flatMap((keys, tool) => {
    const targets = keys.map((key) => holders.get(key) ?? []).filter((found) => found.length <= MAX_LINK_TARGETS);
    return [...new Set(targets.flat())].flatMap((target) => (target === tool ? [] : [tool, target]));
  });
  return sharedCopy(Uint32Array, pairs);
}

function traitsOf(texts: ToolText[]): ToolIndex["traits"] {
  const trait = (valueFor: (text: ToolText) => number): Float32Array => sharedCopy(Float32Array, texts.map(valueFor));
  return {
    looksUp: trait(({ ownName }) => Number(tokenize(ownName).some((term) => LOOKUP_VERBS.has(term)))),
    nameLength: trait(({ ownName }) => Math.log1p(tokenize(ownName).length)),
    parameters: trait(({ parameterNames }) => Math.log1p(parameterNames.length)),
  };
}

export function buildToolIndex(tools: Tool[]): IndexedTools {
  const texts = describeTools(tools);
  const groups = groupsOf(texts);
  const inGroup = (words: (text: ToolText) => string[]): string[][] =>
    texts.map((text, tool) => words(text).map((word) => `${groups[tool]} ${word}`));
  const purposes = texts.map(purposeTerms);
  const text = buildKeywordIndex(texts.map(allTerms));
  const index: ToolIndex = {
    text,
    purposes: buildKeywordIndex(purposes),
    names: buildKeywordIndex(texts.map((each) => nameShares(each, text))),
    vocabulary: buildVocabulary(purposes.flatMap((terms) => [...terms.keys()])),
    groups: sharedCopy(Uint32Array, groups),
    mentions: link(
      inGroup(({ ownName }) => [ownName]),
      inGroup((each) =>
        [each.summary, ...each.details, each.boilerplate, ...each.parameterText].join(" ").split(/[^\w-]+/),
      ),
    ),
    traits: traitsOf(texts),
  };
  return { index, passages: texts.flatMap(passagesOf), summaries: texts.map(({ summary }) => summary) };
}
