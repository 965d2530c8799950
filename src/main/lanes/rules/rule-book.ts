import { randomBytes } from "node:crypto";
import type { Rule } from "../../../common/guidance.js";
import { DAY_MS } from "../../../common/time.js";
import type { Settings } from "../../settings/schema.js";
import { deleteRules, insertRule, selectRules } from "../../store/rule-table.js";
import type { Sql } from "../../store/store.js";
import { supersededBy } from "./conflict.js";

export function isExpired(rule: Rule, settings: Settings["rules"]): boolean {
  return rule.source !== "stated" && rule.usedAt < Date.now() - settings.expire_days * DAY_MS;
}

function outranks(rule: Rule, draft: Omit<Rule, "id">): boolean {
  if ((rule.source === "observed") !== (draft.source === "observed")) return draft.source === "observed";
  return rule.createdAt > draft.createdAt;
}

/** One scope's rules, inside a write transaction. */
export class RuleBook {
  /** The rules that this transaction took out. */
  readonly removed: Rule[] = [];
  #rules: Rule[];

  constructor(
    private readonly sql: Sql,
    scope: string,
    private readonly settings: Settings["rules"],
  ) {
    this.#rules = selectRules(sql, [scope]);
    this.remove((rule) => isExpired(rule, settings));
  }

  /** Gives the rule that then stands on the subject, or none if the book is full of stated rules. */
  add(draft: Omit<Rule, "id">): Rule | undefined {
    const same = this.#rules.find((rule) => rule.text.toLowerCase() === draft.text.toLowerCase());
    if (same) {
      const source = draft.source === "stated" ? draft.source : same.source;
      return this.#save({ ...same, source, usedAt: Math.max(same.usedAt, draft.usedAt) });
    }
    const supersedes = supersededBy(draft.text);
    const rivals = this.#rules.filter((rule) => supersedes(rule.text));
    const winner = rivals.find((rule) => outranks(rule, draft));
    if (winner) return winner;
    this.remove((rule) => rivals.includes(rule));
    return this.#makeRoom(draft) ? this.#save({ ...draft, id: randomBytes(4).toString("hex") }) : undefined;
  }

  remove(test: (rule: Rule) => boolean): void {
    const gone = this.#rules.filter(test);
    if (gone.length === 0) return;
    deleteRules(
      this.sql,
      gone.map((rule) => rule.id),
    );
    this.#rules = this.#rules.filter((rule) => !gone.includes(rule));
    this.removed.push(...gone);
  }

  #makeRoom(draft: Omit<Rule, "id">): boolean {
    const excess = this.#rules.length + 1 - this.settings.max_rules;
    if (excess <= 0) return true;
    const weight = (rule: Rule) => Number(rule.source !== "observed");
    const spare = this.#rules
      .filter((rule) => rule.source === "observed" || (rule.source !== "stated" && draft.source !== "observed"))
      .sort((a, b) => weight(a) - weight(b) || a.usedAt - b.usedAt)
      .slice(0, excess);
    if (spare.length < excess) return false;
    this.remove((rule) => spare.includes(rule));
    return true;
  }

  #save(rule: Rule): Rule {
    insertRule(this.sql, rule);
    this.#rules = [...this.#rules.filter(({ id }) => id !== rule.id), rule];
    return rule;
  }
}
