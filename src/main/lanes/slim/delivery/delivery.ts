import { setTimeout as sleep } from "node:timers/promises";
import type { LoggedRequest, Plan, PlanArgs, ProviderUsage } from "../../../../common/delivery.js";
import { RecentMap } from "../../../../common/recent-map.js";
import {
  type DecideArgs,
  type Decision,
  type ScoredTool,
  type Tool,
  type Turn,
  tokensIn,
} from "../../../../common/slim.js";
import type { SlimSettings } from "../../../settings/slim.js";
import { addCalls, addDecision, addRequest, setCatalogue } from "../../../store/slim-records.js";
import type { LaneContext } from "../../context.js";
import { BRIDGE_NAMES, summaryOf } from "./bridge.js";
import { Ledger } from "./ledger.js";
import { EMPTY_PLAN, planOf, Schemas } from "./plan.js";

const MAX_CATALOGUES = 16;
const MATCHES_FOUND = 5;
/**
 * A list of its own costs a conversation the system prompt that the last one left in the provider's cache, which is more
 * than a catalogue smaller than this can save. Its first matches are supplied instead, as later ones are.
 */
const OWN_LIST_TOKENS = 8000;
const HABIT_SESSIONS = 30;
const MIN_HABIT_SESSIONS = 3;
const HABIT_WAIT_MS = 100;

interface Ranker {
  settingsFor(entry?: string): SlimSettings;
  decide(args: DecideArgs): Promise<Decision>;
  prepare(tools: unknown[], entry?: string): Promise<void>;
  rank(args: Turn & { limit?: number }): Promise<ScoredTool[]>;
}

/** A request that has been answered, as the plugin measured it. */
export interface RequestReport {
  session: string;
  entry: string;
  sender: string;
  model: string;
  review: boolean;
  called: string[];
  usage: ProviderUsage;
  chars: Record<"stock" | "tools" | "supplied" | "system" | "history", number>;
  /** In a dry run, the schema tokens that slimming would have sent. */
  dryRunTokens: number | null;
}

/** Slimming as Hermes gets it: the list, the bridge and the supplied schemas, and the record of them. */
export class Delivery {
  readonly ledger: Ledger;
  readonly #catalogues = new RecentMap<string, Schemas>(MAX_CATALOGUES);
  readonly #recordedFor = new Map<string, Schemas>();

  constructor(
    private readonly context: LaneContext,
    private readonly ranker: Ranker,
  ) {
    this.ledger = new Ledger(context);
  }

  /** The catalogue known as `id`. `tools` makes it known. */
  catalogue(id: string, tools?: Tool[]): Schemas | undefined {
    const catalogue = this.#catalogues.get(id) ?? (tools && new Schemas(tools));
    if (catalogue) this.#catalogues.set(id, catalogue);
    return catalogue;
  }

  /** Indexes the last catalogue seen and loads the model, so that a first request finds them ready. */
  async warm(): Promise<void> {
    const seen = this.context.config.isOn("slim") ? await this.ledger.catalogue() : undefined;
    if (seen) await this.ranker.prepare(seen.tools, seen.entry);
  }

  async plan(catalogue: Schemas, args: PlanArgs): Promise<Plan> {
    const startedAt = performance.now();
    const { session, entry } = args;
    const settings = this.ranker.settingsFor(entry);
    if (!this.context.config.isOn("slim") || !settings.enabled) return { ...EMPTY_PLAN, outcome: "off", chosen: false };
    const chosen = !args.listed || (settings.mode === "per_turn" && !args.review);
    const turn = { tools: catalogue.tools, entry, usage: chosen ? await this.#habits(args) : undefined };
    const sharesList = chosen && settings.mode === "stable" && catalogue.tokens < OWN_LIST_TOKENS;
    const shared = sharesList ? await this.ranker.decide({ ...turn, prompt: "" }) : undefined;
    const decision = await this.ranker.decide({
      ...turn,
      ...(settings.mode === "compact"
        ? { prompt: "" }
        : { prompt: args.prompt, previousReply: args.previousReply, called: args.called }),
      listed: chosen ? shared?.listed : args.listed,
      inContext: args.inContext,
    });
    const plan = planOf(decision, chosen, catalogue, args, settings);
    const at = Date.now();
    if (this.#recordedFor.get(entry) !== catalogue) {
      this.#recordedFor.set(entry, catalogue);
      this.ledger.write((sql) => setCatalogue(sql, { at, entry, tools: catalogue.tools }));
    }
    if (settings.log_decisions && !args.review) {
      const logged = {
        ...{ at, session, entry, mode: settings.mode, outcome: plan.outcome, chosen, listed: plan.listed },
        supplied: plan.supplied.map(({ name }) => name),
        scores: decision.scores,
        ranking: decision.ranking,
        catalogueTools: catalogue.tools.length,
        durationMs: performance.now() - startedAt,
      };
      this.ledger.write((sql) => addDecision(sql, logged));
    }
    return plan;
  }

  /** The best matches for `query`, or where there are none, a line on every tool. */
  async find(
    { tools }: Schemas,
    { query, entry }: { query: string; entry: string },
  ): Promise<{ matches: string[]; catalogue: Record<string, string> }> {
    const matches = query ? await this.ranker.rank({ tools, prompt: query, entry, limit: MATCHES_FOUND }) : [];
    const lines = matches.length ? [] : tools.map((tool) => [tool.function.name, summaryOf(tool)]);
    return { matches: matches.map(({ name }) => name), catalogue: Object.fromEntries(lines) };
  }

  record({ session, entry, sender, model, review, called, usage, chars, dryRunTokens }: RequestReport): void {
    const request: LoggedRequest = {
      ...{ at: Date.now(), session, entry, model, ...usage },
      toolTokens: tokensIn(chars.tools),
      suppliedTokens: tokensIn(chars.supplied),
      systemTokens: tokensIn(chars.system),
      historyTokens: tokensIn(chars.history),
      savedTokens: tokensIn(chars.stock) - tokensIn(chars.tools) - tokensIn(chars.supplied),
      wouldSaveTokens: dryRunTokens === null ? 0 : tokensIn(chars.stock) - dryRunTokens,
    };
    const tools = called.filter((name) => !BRIDGE_NAMES.includes(name));
    this.ledger.write((sql) => {
      // The review borrows the session's id, but is neither its latest prompt nor the user's habit.
      addRequest(sql, review ? { ...request, session: "" } : request);
      if (!review) addCalls(sql, request, sender, tools);
    });
  }

  /** The share of this user's latest conversations that called each tool. A slow or damaged store gives none. */
  async #habits({ entry, sender = "" }: PlanArgs): Promise<Record<string, number> | undefined> {
    const use = await Promise.race([
      this.ledger.toolUse({ entry, sender }, HABIT_SESSIONS).catch(() => undefined),
      sleep(HABIT_WAIT_MS, undefined, { ref: false }),
    ]);
    if (!use) return undefined;
    // One or two conversations are no habit yet.
    const weight = Math.min(1, use.sessions / MIN_HABIT_SESSIONS);
    return Object.fromEntries(use.tools.map(({ name, share }) => [name, share * weight]));
  }
}
