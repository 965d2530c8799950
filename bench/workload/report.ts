import { ms, printTable, times } from "../support/compare.js";
import type { Kind } from "./conversation.js";

export interface Totals {
  /** Each round: Hermes's whole tool step, the tool bodies within it, and the programs' own time within those. */
  rounds: { kind: Kind; stepMs: number; bodyMs: number; programMs: number }[];
  requestMs: number;
  turnMs: number;
}

type Figure = (totals: Totals) => number;

const KINDS: [Kind, string][] = [
  ["read", "25 reads"],
  ["search", "16 searches"],
  ["command", "6 read-only commands"],
  ["write", "29 writes and patches"],
  ["program", "24 programs, less their own time"],
];

function sum({ rounds }: Totals, part: (round: Totals["rounds"][0]) => number, kind?: Kind): number {
  return rounds.filter((round) => round.kind === (kind ?? round.kind)).reduce((total, round) => total + part(round), 0);
}

export function printReport(title: string, { stock, direct, talaria }: Record<string, Totals>): void {
  const added: Figure = (totals) => (totals === talaria ? Math.max(0, totals.requestMs - (direct?.requestMs ?? 0)) : 0);
  const inStep = (totals: Totals, kind?: Kind) => sum(totals, ({ stepMs, programMs }) => stepMs - programMs, kind);

  function row(name: string, figure: Figure) {
    const of = (totals?: Totals) => (totals ? figure(totals) : Number.NaN);
    const against = (totals?: Totals) => (of(totals) > 0 ? times(of(totals) / of(talaria)) : "");
    const figures = { Stock: ms(of(stock)), Direct: ms(of(direct)), Talaria: ms(of(talaria)) };
    return { "": name, ...figures, "Against stock": against(stock), "Against direct": against(direct) };
  }

  printTable(title, [
    row("**Tool time, less the programs' own**", (totals) => inStep(totals) + added(totals)),
    ...KINDS.map(([kind, name]) => row(name, (totals) => inStep(totals, kind))),
    row("Added to model requests", added),
    row(
      "The same total within `handle_function_call`",
      (totals) => sum(totals, ({ bodyMs, programMs }) => bodyMs - programMs) + added(totals),
    ),
    row("Tool time with the programs", (totals) => sum(totals, ({ stepMs }) => stepMs) + added(totals)),
    row("Whole turns", ({ turnMs }) => turnMs),
  ]);
}
