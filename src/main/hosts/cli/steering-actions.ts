import {
  type Advice,
  type Applied,
  type CostedUsage,
  describeBackup,
  describeNoAdvice,
  describeRollback,
  describeStanding,
  type Figures,
  type MovedTool,
  type Range,
  type ToolMove,
} from "../../../common/dashboard.js";
import type { LoggedDecision } from "../../../common/delivery.js";
import { count, dollars, duration } from "../../../common/numbers.js";
import { applyAdvice, readAdvice, startDryRun } from "../steering/advice.js";
import { rollBack } from "../steering/backups.js";
import { readFigures } from "../steering/figures.js";
import { moveTool } from "../steering/tool-moves.js";
import { type OutputOptions, print, withEngine } from "./action.js";
import { columns, paint } from "./style.js";

const SHOWN_SCORES = 8;

const timeOf = (at: number): string => new Date(at).toISOString().slice(0, 19).replace("T", " ");
const paragraphs = (...parts: string[]): string => parts.filter(Boolean).join("\n\n");
const coloured = (diff: string): string =>
  diff.replace(/^[+-].*/gm, (line) => paint(line.startsWith("+") ? "green" : "red", line));

function describeAdvice(advice: Advice): string {
  const { dryRun, entries, reasons, diff, undoable } = advice;
  const recorded = entries.map(({ entry, conversations }) => `${entry} ${conversations}`).join(", ") || "none";
  return paragraphs(
    dryRun ? "The dry run is on." : "The dry run is off. `talaria advise dry-run` starts it.",
    `Conversations recorded: ${recorded}.`,
    ...(diff
      ? [reasons.join("\n"), coloured(diff), "To apply this, run `talaria advise apply`."]
      : [describeNoAdvice(advice)]),
    undoable ? `\`talaria advise rollback\` undoes ${undoable.label} (${timeOf(undoable.at)} UTC).` : "",
  );
}

function describeApplied(applied: Applied): string {
  const undo = applied.backup ? "To undo it, run `talaria advise rollback`." : "";
  return paragraphs(coloured(applied.diff), describeBackup(applied), undo);
}

export async function advise(options: OutputOptions): Promise<void> {
  print(options, await withEngine(readAdvice), describeAdvice);
}

export async function dryRun(options: OutputOptions): Promise<void> {
  print(options, await withEngine(async (engine) => startDryRun(engine)), describeApplied);
}

export async function apply(options: OutputOptions): Promise<void> {
  print(options, await withEngine((engine) => applyAdvice(engine)), describeApplied);
}

export async function rollback(options: OutputOptions): Promise<void> {
  print(options, await withEngine(async (engine) => rollBack(engine)), (result) =>
    paragraphs(coloured(result.diff), describeRollback(result)),
  );
}

function describeMove(moved: MovedTool): string {
  return paragraphs(coloured(moved.diff) || "There is nothing to change.", describeStanding(moved));
}

export async function move(move: ToolMove, tool: string, options: OutputOptions & { entry: string }): Promise<void> {
  print(options, await withEngine((engine) => moveTool(engine, { move, tool, entry: options.entry })), describeMove);
}

function describeDecision(decision: LoggedDecision): string {
  const { at, entry, outcome, ranking, chosen, listed, supplied, scores, catalogueTools, durationMs } = decision;
  const best = scores.slice(0, SHOWN_SCORES).map(({ name, score }) => `${name} ${score.toFixed(3)}`);
  return [
    `${timeOf(at)} UTC on ${entry}: ${outcome} (${ranking} ranking, ${duration(durationMs)})`,
    ...(chosen ? [`listed ${listed.length} of ${catalogueTools}: ${listed.join(", ")}`] : []),
    ...(chosen ? [] : [`supplied: ${supplied.join(", ") || "nothing"}`]),
    `scores: ${best.join(", ") || "none"}`,
  ].join("\n  ");
}

export async function decisions(options: OutputOptions & { entry?: string; limit: number }): Promise<void> {
  const query = { entry: options.entry?.toLowerCase(), limit: Math.min(options.limit, Number.MAX_SAFE_INTEGER) };
  const found = await withEngine(({ lanes }) => lanes.slim.delivery.ledger.decisions(query));
  print(options, found, () => found.map(describeDecision).join("\n") || "No decision has been recorded.");
}

function usageCells(usage: CostedUsage): string[] {
  const { requests, toolTokens, suppliedTokens, savedTokens, wouldSaveTokens, costUsd, weightedTokens } = usage;
  const schemas = [toolTokens + suppliedTokens, savedTokens, wouldSaveTokens];
  const billed = [usage.inputTokens, usage.cacheReadTokens, usage.cacheWriteTokens];
  const cost = costUsd > 0 ? dollars(costUsd) : `${count(weightedTokens)} tokens`;
  return [...[requests, ...schemas, ...billed].map(count), cost];
}

function describeFigures({ usage, total }: Figures): string {
  const tokens = total.usage && [
    ["From (UTC)", "Requests", "Schemas*", "Saved*", "Dry run*", "Uncached", "Cache read", "Cache write", "Cost*"],
    ...usage.map((period) => [timeOf(period.at), ...usageCells(period)]),
    ["Total", ...usageCells(total.usage)],
  ];
  const lanes = total.latency.map(({ lane, calls, medianMs, p95Ms }) => [
    ...[lane, count(calls)],
    ...[medianMs, p95Ms].map(duration),
  ]);
  return paragraphs(
    tokens
      ? `${columns(tokens)}\n* An estimate. The other tokens are as the provider counted.`
      : "No request in this range.",
    lanes.length > 0 ? columns([["Lane", "Calls", "Median", "p95"], ...lanes]) : "No tool call in this range.",
  );
}

export async function usage(options: OutputOptions & { range: Range }): Promise<void> {
  print(options, await withEngine((engine) => readFigures(engine, options.range)), describeFigures);
}
