import * as v from "valibot";
import { TalariaError } from "../../../common/errors.js";
import { MAX_RULE_CHARS, RULE_SOURCES, type Rule, ruleKey } from "../../../common/guidance.js";
import { ownWords } from "../../../common/own-words.js";
import { HOUR_MS } from "../../../common/time.js";
import { validate, wholeNumber } from "../../../common/validate.js";
import { forgetItems } from "../../store/replay-journal.js";
import { deleteRules, markRulesUsed, saveStyleTally, selectRules, selectStyleTally } from "../../store/rule-table.js";
import type { Sql } from "../../store/store.js";
import type { LaneContext } from "../context.js";
import { detectRules } from "./detect.js";
import { isExpired, RuleBook } from "./rule-book.js";
import { observe, type StyleTally } from "./style.js";

// Expiry counts days, so a use need not be written down on every turn.
const USE_NOTED_EVERY_MS = HOUR_MS;

const TOO_LONG = `a rule has at most ${MAX_RULE_CHARS} characters`;

const scopeName = v.pipe(v.string(), v.nonEmpty("expected a scope's name"));
export const ruleSchema = v.object({
  scope: scopeName,
  text: v.pipe(
    v.string(),
    // Refused before the white space is folded, which is slow in a huge text.
    v.maxLength(100 * MAX_RULE_CHARS, TOO_LONG),
    v.transform((text) => text.replace(/\s+/g, " ").trim()),
    v.nonEmpty("a rule cannot be empty"),
    v.maxLength(MAX_RULE_CHARS, TOO_LONG),
  ),
  source: v.optional(v.picklist(RULE_SOURCES), "stated"),
  platform: v.optional(v.string(), ""),
  session: v.optional(v.string(), ""),
  createdAt: v.optional(wholeNumber(0), () => Date.now()),
  usedAt: v.optional(wholeNumber(0), () => Date.now()),
});
export type RuleRecord = v.InferInput<typeof ruleSchema>;
const listArgs = v.object({ scopes: v.optional(v.array(scopeName)) });
const forgetArgs = v.object({ ...listArgs.entries, id: v.string() });

export interface Message extends Pick<Rule, "scope" | "platform" | "session"> {
  text: string;
  /** Whether to count it towards the user's observed style. */
  showsStyle: boolean;
}

export class RulesLane {
  constructor(readonly context: LaneContext) {}

  /** Gives the rule that then stands on the subject, which is another one if `createdAt` is older than its opposite. */
  async add(args: RuleRecord): Promise<{ rule: Rule; replaced: Rule[] }> {
    this.context.config.requireOn("rules");
    return this.import(args);
  }

  /** As `add`, but like listing and forgetting it works with the lane off. */
  async import(args: RuleRecord): Promise<{ rule: Rule; replaced: Rule[] }> {
    const draft = validate(ruleSchema, args);
    return this.#edit(draft.scope, (book) => {
      const rule = book.add(draft);
      if (rule) return { rule, replaced: book.removed };
      const limit = this.#settings.max_rules;
      throw new TalariaError(
        "too_large",
        `There are ${limit} stated rules. Forget one, or raise talaria.rules.max_rules`,
      );
    });
  }

  /** The rules in force, oldest first. Without `scopes`, everyone's. */
  async list(args: v.InferInput<typeof listArgs> = {}): Promise<Rule[]> {
    const { scopes } = validate(listArgs, args);
    const rules = await this.context.store.read((sql) => selectRules(sql, scopes));
    const settings = this.#settings;
    return rules.filter((rule) => !isExpired(rule, settings));
  }

  /** A rule outside `scopes` counts as unknown. */
  async forget(args: v.InferInput<typeof forgetArgs>): Promise<Rule> {
    const { id, scopes } = validate(forgetArgs, args);
    const rule = await this.context.store.write((sql) => {
      const found = selectRules(sql, scopes).find((known) => known.id === id.toLowerCase());
      if (!found) throw new TalariaError("not_found", `There is no rule ${id}`);
      deleteRules(sql, [found.id]);
      return found;
    });
    await this.#erase([rule]);
    return rule;
  }

  /** Takes in one of a user's messages, and gives the rules that it states. */
  async learn({ text: message, showsStyle, ...origin }: Message): Promise<Rule[]> {
    const { learn, observe_style: observeStyle } = this.#settings;
    const text = ownWords(message);
    if (!learn || text === "") return [];
    const stated = detectRules(text);
    const observes = showsStyle && observeStyle;
    if (stated.length === 0 && !observes) return [];
    const now = Date.now();
    const draft = { ...origin, createdAt: now, usedAt: now };
    return this.#edit(origin.scope, (book, sql) => {
      if (observes) {
        const { tally, shown, lapsed } = observe(text, selectStyleTally<StyleTally>(sql, origin.scope));
        saveStyleTally(sql, origin.scope, tally);
        book.remove((rule) => rule.source === "observed" && lapsed.includes(rule.text));
        for (const hint of shown) book.add({ ...draft, text: hint, source: "observed" });
      }
      return stated.flatMap((words) => book.add({ ...draft, text: words, source: "learned" }) ?? []);
    });
  }

  /** Puts off the expiry of rules that a turn relied on. */
  async markUsed(rules: Rule[]): Promise<void> {
    const now = Date.now();
    const ids = rules.filter((rule) => rule.usedAt < now - USE_NOTED_EVERY_MS).map((rule) => rule.id);
    if (ids.length > 0) await this.context.store.write((sql) => markRulesUsed(sql, ids, now));
  }

  get #settings() {
    return this.context.config.settings.rules;
  }

  async #edit<Result>(scope: string, work: (book: RuleBook, sql: Sql) => Result): Promise<Result> {
    const { result, removed } = await this.context.store.write((sql) => {
      const book = new RuleBook(sql, scope, this.#settings);
      return { result: work(book, sql), removed: book.removed };
    });
    await this.#erase(removed);
    return result;
  }

  async #erase(rules: Rule[]): Promise<void> {
    if (rules.length === 0) return;
    await forgetItems(
      this.context.config.home,
      rules.map((rule) => ruleKey(rule.id)),
    );
    this.context.store.flush();
  }
}
