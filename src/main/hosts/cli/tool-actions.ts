import { TalariaError } from "../../../common/errors.js";
import type { ScoredTool, Tool } from "../../../common/slim.js";
import type { IndexedTool, SlimLane } from "../../lanes/slim/slim-lane.js";
import { type OutputOptions, print, withEngine } from "./action.js";
import { columns, progress } from "./style.js";
import { readCases, readTools } from "./tool-files.js";

const SLOW_MS = 3000;
const SUMMARY_WIDTH = 70;
const SHOWN_MISSES = 20;

interface Options extends OutputOptions {
  tools?: string;
  entry: string;
}

type Row = IndexedTool & Partial<ScoredTool>;

function withTools<Result>(
  options: Options,
  work: (slim: SlimLane, tools: Tool[]) => Promise<Result>,
): Promise<Result> {
  return withEngine(async ({ lanes: { slim } }) => {
    const tools = options.tools
      ? readTools(options.tools)
      : (await slim.delivery.ledger.catalogue(options.entry))?.tools;
    if (tools) return work(slim, tools);
    throw new TalariaError("not_found", "No tools have been seen yet. Send Hermes a message first, or pass --tools.");
  });
}

/** Waits for the model and the vectors, so that the ranking is that of a running Hermes. */
async function warm(slim: SlimLane, tools: Tool[], entry: string): Promise<void> {
  await slim.prepare(tools, entry);
  const notice = setTimeout(() => progress(`Embedding ${tools.length} tools. This happens once.`), SLOW_MS);
  await slim.settled().finally(() => clearTimeout(notice));
}

function table(rows: Row[]): string {
  if (rows.length === 0) return "No tool matches.";
  const cells = rows.map(({ name, toolset, tokens, standing, score, summary }) => [
    ...[name, toolset, `${tokens}`, standing, score?.toFixed(3) ?? "-"],
    summary.length > SUMMARY_WIDTH ? `${summary.slice(0, SUMMARY_WIDTH)}…` : summary,
  ]);
  return columns([["Tool", "Toolset", "Tokens", "Standing", "Score", "Summary"], ...cells]);
}

function rowsOf(all: IndexedTool[], wanted: (Pick<ScoredTool, "name"> | ScoredTool)[]): Row[] {
  const byName = new Map(all.map((tool) => [tool.name, tool]));
  return wanted.map((each) => ({ ...(byName.get(each.name) as IndexedTool), ...each }));
}

const tokensOf = (rows: Row[]): number => rows.reduce((sum, { tokens }) => sum + tokens, 0);

export function select(words: string[], options: Options & { reply?: string }): Promise<void> {
  return withTools(options, async (slim, tools) => {
    const { entry, reply: previousReply } = options;
    await warm(slim, tools, entry);
    const decision = await slim.decide({ tools, entry, prompt: words.join(" "), previousReply });
    const all = await slim.browse({ tools, entry });
    const scoreOf = (name: string): ScoredTool | undefined => decision.scores.find((each) => each.name === name);
    const rows = rowsOf(
      all,
      decision.listed.map((name) => scoreOf(name) ?? { name }),
    );
    const result = { ...decision, tokens: tokensOf(rows), catalogTokens: tokensOf(all) };
    const size = `${rows.length} of ${all.length} tools, ${result.tokens} of ${result.catalogTokens} tokens`;
    print(options, result, () => `${table(rows)}\n\n${size} (${result.ranking} ranking)`);
  });
}

export function index(words: string[], options: Options & { limit?: number }): Promise<void> {
  return withTools(options, async (slim, tools) => {
    const { entry, limit } = options;
    const all = await slim.browse({ tools, entry });
    if (words.length === 0) return print(options, all.slice(0, limit), table);
    await warm(slim, tools, entry);
    print(options, rowsOf(all, await slim.rank({ tools, entry, limit, prompt: words.join(" ") })), table);
  });
}

export function evaluate(file: string, options: Options): Promise<void> {
  const cases = readCases(file);
  return withTools(options, async (slim, tools) => {
    await warm(slim, tools, options.entry);
    const known = new Set(tools.map((tool) => tool.function.name));
    const needed = new Set(cases.flatMap(({ turns }) => turns.flatMap(({ needs }) => needs)));
    const unknownTools = [...needed].filter((name) => !known.has(name));
    const result = { ...(await slim.evaluate(tools, cases, options.entry)), unknownTools };
    const { turns, turnsWithNeeds, hitPercent, meanTools, meanTokens, catalogTokens, misses } = result;
    const lines = [
      `Turns: ${turns}, of which ${turnsWithNeeds} need a tool`,
      ...(hitPercent === null ? [] : [`Hits: ${hitPercent.toFixed(1)}%`]),
      `In context: ${meanTools.toFixed(1)} tools and ${Math.round(meanTokens)} of ${catalogTokens} tokens, on average`,
      ...misses
        .slice(0, SHOWN_MISSES)
        .map(({ id, turn, missing }) => `Case ${id}, turn ${turn}, lacks ${missing.join(", ")}`),
      ...(misses.length > SHOWN_MISSES ? [`--json lists all ${misses.length} misses.`] : []),
      ...(unknownTools.length > 0 ? [`Needed but not in the catalogue: ${unknownTools.join(", ")}`] : []),
    ];
    print(options, result, () => lines.join("\n"));
  });
}
