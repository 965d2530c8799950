import * as v from "valibot";
import { RecentMap } from "../../../common/recent-map.js";
import type { DecideArgs, Decision, ScoredTool, SelectArgs, Selection, Tool, Turn } from "../../../common/slim.js";
import { validate, wholeNumber } from "../../../common/validate.js";
import type { ToolScores } from "../../../workers/rank/tool-scores.js";
import { resolveProfile, type SlimSettings } from "../../settings/slim.js";
import type { Lane, LaneContext } from "../context.js";
import type { Catalog, CatalogTool } from "./catalog.js";
import { Catalogs } from "./catalogs.js";
import { Delivery } from "./delivery/delivery.js";
import { type Evaluation, evaluate, type LabelledCase } from "./evaluate.js";
import { addExpectations, likeliest, type Standing, standingsOf, turnChances, worthAdding } from "./policy.js";
import { clipPrompt, scoreInput } from "./scoring.js";

const MAX_SESSIONS = 10_000;
const REPORTED_SCORES = 16;
/** Below this a score is noise, and is left out of decisions. */
const NEGLIGIBLE_SCORE = 0.001;

const names = v.nullish(v.array(v.string()), []);
const turnEntries = {
  tools: v.custom<unknown[]>(Array.isArray, "Expected a list of tools"),
  prompt: v.pipe(v.string(), v.transform(clipPrompt)),
  previousReply: v.nullish(v.string(), ""),
  entry: v.nullish(v.string(), "default"),
  called: names,
  usage: v.nullish(v.record(v.string(), v.pipe(v.number(), v.minValue(0), v.maxValue(1))), {}),
};
const decideSchema = v.object({ ...turnEntries, listed: v.optional(v.array(v.string())), inContext: names });
const rankSchema = v.object({ ...turnEntries, limit: v.optional(wholeNumber(0), 10) });
const sessionSchema = v.object({ session: v.pipe(v.string(), v.nonEmpty(), v.maxLength(1024)) });

type Conversation = Pick<DecideArgs, "listed" | "inContext">;

export interface IndexedTool extends CatalogTool {
  summary: string;
  standing: Standing;
}

/** Chooses the tools that a turn is likely to need. */
export class SlimLane implements Lane {
  readonly delivery: Delivery;
  readonly #catalogs: Catalogs;
  readonly #sessions = new RecentMap<string, Promise<Conversation>>(MAX_SESSIONS);

  constructor(readonly context: LaneContext) {
    this.#catalogs = new Catalogs(context);
    this.delivery = new Delivery(context, this);
  }

  settingsFor(entry?: string): SlimSettings {
    return resolveProfile(this.context.config.settings.slim, entry);
  }

  /** Indexes a catalogue ahead of its first turn, and starts on the model and the vectors. */
  async prepare(tools: unknown[], entry?: string): Promise<void> {
    await this.rank({ tools, entry, prompt: "prepare", limit: 0 });
  }

  /** Starts to encode a prompt that is about to be ranked. The model keeps the result. */
  async expectPrompt({ prompt, entry }: Pick<Turn, "prompt" | "entry">): Promise<void> {
    const { config, embedder } = this.context;
    if (!config.isOn("slim") || this.settingsFor(entry).ranking !== "hybrid") return;
    await embedder.current()?.encodeQuery(clipPrompt(prompt));
  }

  /** `decide`, for a conversation whose state this lane keeps. Turns of one session take effect in order. */
  async select(args: SelectArgs): Promise<Selection> {
    const { session } = validate(sessionSchema, args);
    const before = this.#sessions.get(session) ?? Promise.resolve<Conversation>({});
    const decision = before.then((conversation) => this.decide({ ...args, listed: undefined, ...conversation }));
    const after = Promise.all([before, decision]).then(
      ([{ inContext = [] }, { listed, supplied }]) => ({ listed, inContext: [...inContext, ...supplied] }),
      () => before,
    );
    this.#sessions.set(session, after);
    const { listed, supplied } = await decision;
    return { listed: [...listed], supplied: [...supplied] };
  }

  /** Chooses the tool list on a first request, and the schemas to add on a later one. */
  async decide(args: DecideArgs): Promise<Decision> {
    this.context.config.requireOn("slim");
    const turn = validate(decideSchema, args);
    const { catalog, settings, standings } = this.#open(turn);
    const present = new Set(catalog.positionsOf([...(turn.listed ?? []), ...turn.inContext]));
    const { ranking, ...scores } = await this.#score(catalog, turn, settings);
    const chances = turnChances(scores);
    addExpectations(chances, catalog, turn);
    const candidates = likeliest(chances, standings, Math.min(NEGLIGIBLE_SCORE, settings.min_score));

    const isFirst = turn.listed === undefined;
    if (isFirst) for (const [tool, standing] of standings.entries()) if (standing === "always") present.add(tool);
    const added = worthAdding(candidates, chances, catalog, present, settings);
    const namesWhere = (test: (tool: number) => boolean): string[] =>
      catalog.tools.filter((_, tool) => test(tool)).map(({ name }) => name);
    return {
      listed: turn.listed ?? namesWhere((tool) => present.has(tool) || added.includes(tool)),
      supplied: isFirst ? [] : scored(catalog, chances, added).map(({ name }) => name),
      excluded: namesWhere((tool) => standings[tool] === "excluded"),
      scores: scored(catalog, chances, candidates.slice(0, REPORTED_SCORES)),
      ranking,
    };
  }

  /** The best matches, however weak. It works with the lane off, as a conversation's bridge must. */
  async rank(args: Turn & { limit?: number }): Promise<ScoredTool[]> {
    const turn = validate(rankSchema, args);
    const { catalog, settings, standings } = this.#open(turn);
    const { chances } = await this.#score(catalog, turn, settings);
    addExpectations(chances, catalog, turn);
    return scored(catalog, chances, likeliest(chances, standings, 0).slice(0, turn.limit));
  }

  /** The tool index: every tool, with its size and what the entry point's settings say of it. */
  async browse(args: Pick<Turn, "tools" | "entry">): Promise<IndexedTool[]> {
    const { catalog, standings } = this.#open(validate(v.pick(rankSchema, ["tools", "entry"]), args));
    const { summaries } = await catalog.indexed();
    return catalog.tools.map((tool, at) => ({
      ...tool,
      summary: summaries[at] as string,
      standing: standings[at] as Standing,
    }));
  }

  /** Plays labelled conversations. */
  evaluate(tools: Tool[], cases: LabelledCase[], entry?: string): Promise<Evaluation> {
    return evaluate((args) => this.select({ ...args, entry }), tools, cases);
  }

  async settled(): Promise<void> {
    await Promise.all([this.#catalogs.settled(), this.delivery.ledger.settled()]);
  }

  async close(): Promise<void> {
    this.#catalogs.close();
    await this.delivery.ledger.settled();
  }

  #open({ tools, entry }: Pick<Turn, "tools" | "entry">): {
    catalog: Catalog;
    settings: SlimSettings;
    standings: Standing[];
  } {
    const [catalog, settings] = [this.#catalogs.get(tools), this.settingsFor(entry)];
    return { catalog, settings, standings: standingsOf(catalog, settings) };
  }

  async #score(catalog: Catalog, turn: Turn, settings: SlimSettings): Promise<ToolScores & Pick<Decision, "ranking">> {
    const input = await scoreInput(catalog, turn, settings);
    const scores = await this.context.pool.run("rank", "scoreTools", input, { priority: "scoring" });
    return { ...scores, ranking: input.vectors ? "hybrid" : "keyword" };
  }
}

function scored({ tools }: Catalog, chances: Float32Array, positions: number[]): ScoredTool[] {
  return positions.map((tool) => ({
    name: (tools[tool] as CatalogTool).name,
    score: Math.round((chances[tool] as number) * 1e4) / 1e4,
  }));
}
