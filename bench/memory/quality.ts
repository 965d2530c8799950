import type { Engine } from "../../src/main/engine.js";
import type { Model } from "../../src/main/runtime/embedder.js";
import { printTable } from "../support/compare.js";
import { isKeptAside, type Question, readSet, SETS, unrelatedQuestions } from "./data.js";
import { bm25, cosine, type Ranker, readEmbedded, tfIdf } from "./peers.js";

const TARGETS = { locomo: "76", prefeval: "80", "bfcl-memory": "92" };

export interface Engines {
  hybrid: Engine;
  /** On the same store, with the model off. */
  keyword: Engine;
  model: Model;
}

async function rankersFor({ hybrid, keyword, model }: Engines, scope: string): Promise<Record<string, Ranker>> {
  const notes = await readEmbedded(hybrid, scope, model);
  const recall = (engine: Engine) => async (prompt: string) =>
    (await engine.recall({ scope, prompt })).map(({ id }) => id);
  return {
    Talaria: recall(hybrid),
    MiniLM: cosine(notes, model),
    "Talaria, no model": recall(keyword),
    BM25: bm25(notes),
    "TF-IDF": tfIdf(notes),
  };
}

async function measure(engines: Engines, questions: Question[], keptAside: boolean): Promise<Record<string, string>> {
  const byScope = new Map<string, Record<string, Ranker>>();
  const outcomes: Record<string, boolean[]> = {};
  for (const [position, { scope, prompt, needs }] of questions.entries()) {
    if (!keptAside && isKeptAside(position)) continue;
    const rankers = byScope.get(scope) ?? (await rankersFor(engines, scope));
    byScope.set(scope, rankers);
    for (const [name, rank] of Object.entries(rankers)) {
      const ids = await rank(prompt);
      outcomes[name] ??= [];
      outcomes[name].push(needs.length > 0 ? ids.some((id) => needs.includes(id)) : ids.length === 0);
    }
  }
  const share = (rights: boolean[]) => ((100 * rights.filter(Boolean).length) / rights.length).toFixed(1);
  const cell = (rights: boolean[]) =>
    keptAside ? `${share(rights)} (${share(rights.filter((_, position) => isKeptAside(position)))})` : share(rights);
  return Object.fromEntries(Object.entries(outcomes).map(([name, rights]) => [name, cell(rights)]));
}

export async function benchQuality(engines: Engines, data: string, keptAside: boolean): Promise<void> {
  const rows = [];
  for (const set of SETS) {
    const { questions } = readSet(data, set);
    rows.push({ Set: `${set}, hit@3`, Target: TARGETS[set], ...(await measure(engines, questions, keptAside)) });
  }
  for (const set of ["locomo", "prefeval"] as const) {
    const figures = await measure(engines, unrelatedQuestions(data, readSet(data, set).notes), keptAside);
    rows.push({ Set: `nothing recalled from ${set}`, Target: set === "locomo" ? "80" : "", ...figures });
  }
  printTable(keptAside ? "Quality in %: all questions (those kept aside)" : "Quality in %: the tuning questions", rows);
}
