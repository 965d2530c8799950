import { type Caller, type Scopes, scopesOf } from "../common/caller.js";
import { toFailure } from "../common/errors.js";
import { type Exchange, type Rule, ruleKey, type TaskLabel } from "../common/guidance.js";
import type { ScoredMemory } from "../common/memory.js";
import { ownWords } from "../common/own-words.js";
import { within } from "../common/within.js";
import type { Engine } from "./engine.js";
import { forgetItems } from "./store/replay-journal.js";
import { composeBlock, type Item, type Section } from "./turn-block.js";

const PLANNING_HINT: Item = {
  key: "hint:plan",
  text: "For a task as complex as this: list the steps and unknowns first, check each result, and say what is left undone.",
};
// Their messages are the payloads of other programs.
const MACHINE_PLATFORM = /webhook|^homeassistant$/;

export interface TurnArgs {
  caller: Caller;
  prompt: string;
  /** Oldest first. */
  history?: Exchange[];
  /** The outgoing system prompt. */
  systemPrompt?: string;
  /** The keys of the items that the conversation holds. */
  held?: string[];
  /** The keys of memories that failed Hermes's scan. */
  hostile?: string[];
  /** False where no person wrote the message, or it was taken in before. */
  learn?: boolean;
}

export interface GuidedTurn {
  /** The block to add, which is empty when there is nothing new to say. */
  sections: Section[];
  task: TaskLabel | null;
  /** What the turn relies on, from this block or an earlier one. */
  rules: Item[];
  memories: (Item & Pick<ScoredMemory, "score" | "weak">)[];
  /** The keys of held items that are no longer in force. */
  withdrawn: string[];
  /** The parts that failed or ran out of time. */
  skipped: string[];
}

/** Runs the parts of a turn against one deadline. A part that fails or is late counts as having found nothing. */
class Deadline {
  readonly skipped: string[] = [];
  readonly #endsAt: number;

  constructor(ms: number) {
    this.#endsAt = performance.now() + ms;
  }

  /** `share` is how much of the time left it may take. */
  async run<Result>(part: string, work: Promise<Result[]>, share = 1): Promise<Result[]> {
    const ms = Math.max(1, (this.#endsAt - performance.now()) * share);
    const found = await within(ms, work).catch((error) => (toFailure(error).code === "lane_off" ? [] : undefined));
    if (!found) this.skipped.push(part);
    return found ?? [];
  }
}

async function learnRules(engine: Engine, { caller, prompt, learn = true }: TurnArgs, scope?: string): Promise<Rule[]> {
  const { platform, session, group } = caller;
  if (!learn || scope === undefined || MACHINE_PLATFORM.test(platform)) return [];
  engine.context.config.requireOn("rules");
  return engine.lanes.rules.learn({ scope, platform, session, text: prompt, showsStyle: !group });
}

/** Takes out of the conversation what was deleted, replaced or has expired, or is not this sender's. */
type Withdraw = (held: string[], inForce: string[]) => Promise<void>;

async function rulesInForce(engine: Engine, held: string[], scopes: Scopes, withdraw: Withdraw): Promise<Rule[]> {
  const { config } = engine.context;
  const heldRules = held.filter((key) => key.startsWith(ruleKey("")));
  if (heldRules.length === 0) config.requireOn("rules");
  const rules = await engine.lanes.rules.list({ scopes: scopes.read });
  await withdraw(
    heldRules,
    rules.map((rule) => ruleKey(rule.id)),
  );
  return config.isOn("rules") ? rules : [];
}

async function recall(engine: Engine, args: TurnArgs, scopes: Scopes, withdraw: Withdraw): Promise<ScoredMemory[]> {
  const { caller, prompt, history = [], systemPrompt, held = [], hostile } = args;
  const heldMemories = held.filter((key) => key.startsWith("memory:"));
  if (heldMemories.length > 0) {
    const existing = await engine.lanes.memory.byKeys(heldMemories);
    const readable = existing.filter((memory) => scopes.read.includes(memory.scope));
    await withdraw(
      heldMemories,
      readable.map((memory) => memory.key),
    );
  }
  if (!engine.context.config.settings.guidance.enabled) return [];
  const last = history.at(-1);
  return engine.lanes.memory.forTurn({
    caller,
    prompt: ownWords(prompt) || prompt,
    previousPrompt: last?.prompt,
    previousReply: last?.reply,
    systemPrompt,
    exclude: hostile,
  });
}

async function doubtsOfLastTurn(engine: Engine, { session }: Caller, scopes: Scopes): Promise<Item[]> {
  const { config } = engine.context;
  if (!config.settings.trace.inject || !config.isOn("trace")) return [];
  const [last] = await engine.lanes.trace.list({ session, scopes: scopes.read });
  if (!last || last.uncertainty.level === "low") return [];
  const reasons = last.uncertainty.reasons.slice(0, 3).join("; ");
  return [{ key: `hint:${last.turn}`, text: `Your last answer is uncertain: ${reasons}.` }];
}

/** Labels a user's turn, learns its rules, recalls its memories and composes its block. */
export async function guideTurn(engine: Engine, args: TurnArgs): Promise<GuidedTurn> {
  const { config } = engine.context;
  const { settings } = config;
  const { caller, prompt, history, held = [] } = args;
  const scopes = scopesOf(caller, settings);
  const deadline = new Deadline(settings.guidance.deadline_ms);
  const withdrawn: string[] = [];
  const withdraw: Withdraw = (keys, inForce) => {
    const gone = keys.filter((key) => !inForce.includes(key));
    withdrawn.push(...gone);
    return forgetItems(config.home, gone);
  };

  const recalling = deadline.run("memories", recall(engine, args, scopes, withdraw));
  const labelling = deadline.run("label", Promise.all([engine.lanes.task.label({ prompt, history })]));
  // Learning comes first, so that a rule which this message replaces is gone from this request.
  const learned = await deadline.run("new rules", learnRules(engine, args, scopes.write), 0.5);
  const [rules, doubts, memories, [task = null]] = await Promise.all([
    deadline.run("rules", rulesInForce(engine, held, scopes, withdraw)),
    deadline.run("hints", doubtsOfLastTurn(engine, caller, scopes)),
    recalling,
    labelling,
  ]);

  const isNew = (key: string) => !held.includes(key);
  const isTrivial = task?.label === "trivial";
  const plans = task?.label === "complex" && settings.task.planning_hint;
  const parts = {
    // The message itself carries the rules that it has just stated.
    rules: rules.filter(
      ({ id, source }) =>
        isNew(ruleKey(id)) && !learned.some((rule) => rule.id === id) && !(isTrivial && source === "observed"),
    ),
    memories: memories.filter(({ key }) => isNew(key)),
    hints: [...(plans ? [PLANNING_HINT] : []), ...doubts].filter(({ key }) => isNew(key)),
  };
  const sections = settings.guidance.enabled ? composeBlock(parts, settings.guidance.max_chars) : [];

  const inContext = new Set([...held, ...sections.flatMap(({ items }) => items.map(({ key }) => key))]);
  const usedRules = rules.filter(({ id }) => inContext.has(ruleKey(id)));
  // Nothing waits for this write, and the next turn makes it again if it fails.
  engine.lanes.rules.markUsed(usedRules).catch(() => undefined);
  return {
    sections,
    task,
    rules: usedRules.map(({ id, text }) => ({ key: ruleKey(id), text })),
    memories: memories
      .filter(({ key }) => inContext.has(key))
      .map(({ key, text, score, weak }) => ({ key, text, score, weak })),
    withdrawn,
    skipped: deadline.skipped,
  };
}
