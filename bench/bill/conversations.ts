import { type Tool, tokensIn } from "../../src/common/slim.js";
import { bridgeTools, shortIndex } from "../../src/main/lanes/slim/delivery/bridge.js";
import { Schemas, tokensOfTools } from "../../src/main/lanes/slim/delivery/plan.js";
import type { LabelledCase } from "../../src/main/lanes/slim/evaluate.js";
import type { SlimLane } from "../../src/main/lanes/slim/slim-lane.js";
import type { Block, Provider } from "./providers.js";

const TURNS = 10;
const FRESH_TOOLS = 8;
const SYSTEM_TOKENS = 3000;
const CALL_TOKENS = 40;
const BRIDGE_CALL_TOKENS = 10;
const RESULT_TOKENS = 400;
const REPLY_TOKENS = 150;
const SCHEMAS_FOUND = 5;
const OUTPUT_PRICE = 5;

type Turn = LabelledCase["turns"][number];

/** What a way of sending tools does with one turn. */
export interface Delivered {
  list: Block;
  suppliedTokens?: number;
  /** The size of the result of one extra call, when a needed tool was not in context. */
  searchTokens?: number;
  isBridged?: (tool: string) => boolean;
}

/** Joins cases, in their order, into conversations of ten turns. */
export function conversationsOf(cases: LabelledCase[], limit: number): Turn[][] {
  const conversations: Turn[][] = [[]];
  for (const { turns } of cases) {
    const current = conversations.at(-1) as Turn[];
    current.push(...turns.slice(0, TURNS - current.length));
    if (current.length === TURNS) conversations.push([]);
  }
  return conversations.slice(0, -1).slice(0, limit);
}

/** Every needed tool is one call with its result, and a reply ends the turn. */
export function billOf(provider: Provider, name: string, turns: Turn[], deliveries: Delivered[]): number {
  const history: Block[] = [{ id: "system", tokens: SYSTEM_TOKENS }];
  const add = (tokens: number): unknown => history.push({ id: `${name}:${history.length}`, tokens });
  let bill = 0;
  for (const [at, { prompt, needs }] of turns.entries()) {
    const { list, suppliedTokens = 0, searchTokens, isBridged } = deliveries[at] as Delivered;
    const request = (outputTokens: number, resultTokens?: number): void => {
      bill += provider([list, ...history]) + outputTokens * OUTPUT_PRICE;
      add(outputTokens);
      if (resultTokens !== undefined) add(resultTokens);
    };
    add(tokensIn(prompt.length) + suppliedTokens);
    if (searchTokens) request(CALL_TOKENS, searchTokens);
    for (const tool of needs) request(CALL_TOKENS + (isBridged?.(tool) ? BRIDGE_CALL_TOKENS : 0), RESULT_TOKENS);
    request(REPLY_TOKENS);
  }
  return bill;
}

export class Contenders {
  readonly #catalogue: Schemas;

  constructor(
    private readonly slim: SlimLane,
    private readonly tools: Tool[],
  ) {
    this.#catalogue = new Schemas(tools);
  }

  /** The same conversation with no schema at all. A bill less this one is the cost due to tools. */
  none(turns: Turn[]): Delivered[] {
    return turns.map(() => ({ list: { id: "", tokens: 0 } }));
  }

  all(turns: Turn[]): Delivered[] {
    return turns.map(() => ({ list: { id: "all", tokens: this.#catalogue.tokens } }));
  }

  /** It gets Talaria's own ranking, and is not charged for its misses. */
  async fresh(turns: Turn[]): Promise<Delivered[]> {
    const always = this.slim.settingsFor().always_include;
    const deliveries: Delivered[] = [];
    for (const { prompt, previous_assistant: previousReply } of turns) {
      const ranked = await this.slim.rank({
        tools: this.tools,
        prompt,
        previousReply,
        limit: FRESH_TOOLS + always.length,
      });
      const best = ranked.map(({ name }) => name).filter((name) => !always.includes(name));
      deliveries.push({ list: this.#list([...always, ...best.slice(0, FRESH_TOOLS)]) });
    }
    return deliveries;
  }

  /** The least that a fixed list can cost: each schema arrives in the turn that first needs it, and no other does. */
  foresight(turns: Turn[]): Delivered[] {
    const always = this.slim.settingsFor().always_include;
    const present = new Set(always);
    return turns.map(({ needs }) => {
      const added = [...new Set(needs)].filter((tool) => !present.has(tool));
      for (const tool of added) present.add(tool);
      const list = this.#list(always, bridgeTools(shortIndex([])));
      return { list, suppliedTokens: this.#catalogue.tokensOf(added) };
    });
  }

  async talaria(turns: Turn[]): Promise<Delivered[]> {
    const deliveries: Delivered[] = [];
    const inContext: string[] = [];
    const called: string[] = [];
    let first: { listed: string[]; named: string[]; list: Block } | undefined;
    for (const { prompt, previous_assistant: previousReply, needs } of turns) {
      const turn = { session: "bill", entry: "cli", prompt, previousReply, called, inContext, listed: first?.listed };
      const plan = await this.slim.delivery.plan(this.#catalogue, turn);
      if (plan.outcome !== "slimmed") return this.all(turns);
      first ??= { ...plan, list: this.#list(plan.listed, plan.bridge) };
      const { listed, named, list } = first;
      inContext.push(...plan.supplied.map(({ name }) => name));
      const missed = needs.filter((tool) => !listed.includes(tool) && !inContext.includes(tool));
      const found = missed.every((tool) => named.includes(tool)) ? missed : await this.#search(missed);
      inContext.push(...found);
      called.push(...needs);
      const block = [plan.opening, ...plan.supplied.map(({ text }) => text), plan.closing].join("\n");
      deliveries.push({
        list,
        suppliedTokens: plan.supplied.length && tokensIn(block.length),
        searchTokens: this.#catalogue.tokensOf(found),
        isBridged: (tool) => !listed.includes(tool),
      });
    }
    return deliveries;
  }

  /** A search by words gives the tools that the model wanted, among other matches. */
  async #search(wanted: string[]): Promise<string[]> {
    const { matches } = await this.slim.delivery.find(this.#catalogue, { query: wanted.join(" "), entry: "cli" });
    return [...new Set([...wanted, ...matches])].slice(0, Math.max(wanted.length, SCHEMAS_FOUND));
  }

  #list(names: string[], bridge: Tool[] = []): Block {
    return { id: names.toSorted().join(), tokens: this.#catalogue.tokensOf(names) + tokensOfTools(bridge) };
  }
}
