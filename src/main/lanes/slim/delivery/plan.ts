import type { Outcome, Plan, PlanArgs } from "../../../../common/delivery.js";
import { type Decision, estimateTokens, type Tool } from "../../../../common/slim.js";
import type { SlimSettings } from "../../../settings/slim.js";
import {
  BRIDGE_NAMES,
  bridgeTools,
  compactIndex,
  SUPPLIED_CLOSING,
  SUPPLIED_OPENING,
  shortIndex,
  suppliedText,
} from "./bridge.js";

/** Hermes lets its background review call these alone, and so not `find_tools`. */
const REVIEW_TOOLSETS = new Set(["memory", "skills"]);

export const EMPTY_PLAN: Omit<Plan, "outcome" | "chosen"> = {
  listed: [],
  bridge: [],
  named: [],
  deferred: [],
  excluded: [],
  opening: SUPPLIED_OPENING,
  supplied: [],
  closing: SUPPLIED_CLOSING,
  addedTokens: 0,
};

export function tokensOfTools(tools: Tool[]): number {
  return tools.reduce((sum, tool) => sum + estimateTokens(tool), 0);
}

/** A catalogue's schemas, as they are sent. */
export class Schemas {
  readonly byName: Map<string, Tool>;
  readonly tokens: number;

  constructor(readonly tools: Tool[]) {
    this.byName = new Map(tools.map((tool) => [tool.function.name, tool]));
    this.tokens = tokensOfTools(tools);
  }

  pick(names: string[]): Tool[] {
    return names.flatMap((name) => this.byName.get(name) ?? []);
  }

  without(names: string[]): Tool[] {
    const unwanted = new Set(names);
    return this.tools.filter((tool) => !unwanted.has(tool.function.name));
  }

  tokensOf(names: string[]): number {
    return tokensOfTools(this.pick(names));
  }
}

const nameOf = (tool: Tool): string => tool.function.name;

function outcomeOfChoice(plan: Plan, catalogue: Schemas, args: PlanArgs, settings: SlimSettings): Outcome {
  if (BRIDGE_NAMES.some((name) => catalogue.byName.has(name))) return "name_taken";
  // Exclusions and deferred schemas need the list, whatever it saves.
  if (plan.excluded.length === 0 && !args.hermesDefers) {
    const isSmall = catalogue.tools.length < settings.min_total_tools || catalogue.tokens < settings.min_total_tokens;
    if (isSmall) return "too_few_tools";
    if (plan.addedTokens > catalogue.tokens * (1 - settings.min_reduction_percent / 100)) return "too_little_saved";
  }
  return settings.dry_run ? "dry_run" : "slimmed";
}

function toSupply(decision: Decision, catalogue: Schemas, args: PlanArgs, settings: SlimSettings): Tool[] {
  if (!args.review) return settings.mode === "compact" ? [] : catalogue.pick(decision.supplied);
  const absent = catalogue.without([...decision.listed, ...decision.excluded, ...(args.inContext ?? [])]);
  return absent.filter(({ toolset }) => REVIEW_TOOLSETS.has(toolset ?? ""));
}

/** Turns a ranking into what goes on the wire. */
export function planOf(
  decision: Decision,
  chosen: boolean,
  catalogue: Schemas,
  args: PlanArgs,
  settings: SlimSettings,
): Plan {
  const { listed, excluded } = decision;
  const supplied = toSupply(decision, catalogue, args, settings);
  const plan: Plan = {
    ...EMPTY_PLAN,
    outcome: args.dryRun ? "dry_run" : "slimmed",
    chosen,
    listed,
    excluded,
    supplied: supplied.map((tool) => ({ name: nameOf(tool), text: suppliedText(tool) })),
    addedTokens: tokensOfTools(supplied),
  };
  if (!chosen) return plan;
  const rest = catalogue.without([...listed, ...excluded]);
  const index = settings.mode === "compact" ? compactIndex(rest) : shortIndex(rest);
  plan.bridge = bridgeTools(index);
  plan.named = index.named;
  plan.deferred = settings.mode === "provider" ? rest.map(nameOf) : [];
  plan.addedTokens += catalogue.tokensOf(listed) + tokensOfTools(plan.bridge);
  plan.outcome = outcomeOfChoice(plan, catalogue, args, settings);
  return plan;
}
