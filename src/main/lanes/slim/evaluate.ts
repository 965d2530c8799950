import { estimateTokens, type SelectArgs, type Selection, type Tool } from "../../../common/slim.js";

export interface LabelledTurn {
  prompt: string;
  /** The turn is a hit when all of these are in context before the model's first call. */
  needs: string[];
  previous_assistant?: string | null;
}

export interface LabelledCase {
  id: string;
  turns: LabelledTurn[];
}

export interface Miss {
  id: string;
  /** From 1. */
  turn: number;
  missing: string[];
}

export interface Evaluation {
  turns: number;
  turnsWithNeeds: number;
  /** Null if no turn needs a tool. */
  hitPercent: number | null;
  /** Means over all turns, of what is in context. The bridge is left out. */
  meanTools: number;
  meanTokens: number;
  catalogTokens: number;
  misses: Miss[];
}

/** Plays each case as one conversation. */
export async function evaluate(
  select: (args: SelectArgs) => Promise<Selection>,
  tools: Tool[],
  cases: LabelledCase[],
): Promise<Evaluation> {
  const sizes = new Map(tools.map((schema) => [schema.function.name, estimateTokens(schema)]));
  const tokensOf = (names: Iterable<string>): number =>
    [...names].reduce((sum, name) => sum + (sizes.get(name) ?? 0), 0);
  const misses: Miss[] = [];
  const totals = { turns: 0, turnsWithNeeds: 0, tools: 0, tokens: 0 };
  for (const { id, turns } of cases) {
    const session = crypto.randomUUID();
    const inContext = new Set<string>();
    for (const [at, { prompt, needs, previous_assistant }] of turns.entries()) {
      const { listed, supplied } = await select({ session, tools, prompt, previousReply: previous_assistant ?? "" });
      for (const name of [...listed, ...supplied]) inContext.add(name);
      const missing = needs.filter((name) => !inContext.has(name));
      if (missing.length > 0) misses.push({ id, turn: at + 1, missing });
      totals.turns++;
      totals.turnsWithNeeds += Math.sign(needs.length);
      totals.tools += inContext.size;
      totals.tokens += tokensOf(inContext);
    }
  }
  const { turns, turnsWithNeeds } = totals;
  return {
    turns,
    turnsWithNeeds,
    hitPercent: turnsWithNeeds === 0 ? null : 100 * (1 - misses.length / turnsWithNeeds),
    meanTools: totals.tools / (turns || 1),
    meanTokens: totals.tokens / (turns || 1),
    catalogTokens: tokensOf(sizes.keys()),
    misses,
  };
}
