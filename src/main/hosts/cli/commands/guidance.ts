import type { Command } from "commander";
import { OWNER_SCOPE } from "../../../../common/caller.js";
import type { Rule } from "../../../../common/guidance.js";
import { describeAdded, describeRule, describeTrace } from "../../guidance-text.js";
import { addCommand, type OutputOptions, parseCount, print, withEngine } from "../action.js";

interface ScopeOptions extends OutputOptions {
  scope?: string;
}

function onlyScope({ scope }: ScopeOptions): string[] | undefined {
  return scope === undefined ? undefined : [scope];
}

function describeByScope(rules: Rule[]): string {
  const scopes = [...new Set(rules.map((rule) => rule.scope))];
  const lists = scopes.map((scope) => [`${scope}:`, ...rules.filter((rule) => rule.scope === scope).map(describeRule)]);
  return lists.map((lines) => lines.join("\n  ")).join("\n") || "There are no rules.";
}

function addRulesCommands(program: Command): void {
  const rules = program.command("rules").description("list, add and forget standing instructions to the assistant");

  addCommand(rules, "list", "show the rules, and where each came from")
    .option("--scope <scope>", "only this scope's")
    .action(async (options: ScopeOptions) => {
      const found = await withEngine((engine) => engine.lanes.rules.list({ scopes: onlyScope(options) }));
      print(options, found, describeByScope);
    });

  addCommand(rules, "add <text...>", "add a rule that never expires, in the place of its opposite")
    .option("--scope <scope>", 'whose rule it is; "profile" is everyone', OWNER_SCOPE)
    .action(async (words: string[], options: Required<ScopeOptions>) => {
      const rule = { scope: options.scope, text: words.join(" "), platform: "cli" };
      print(options, await withEngine((engine) => engine.lanes.rules.add(rule)), describeAdded);
    });

  addCommand(rules, "forget <id>", "delete a rule, from running conversations too").action(
    async (id: string, options: OutputOptions) => {
      const rule = await withEngine((engine) => engine.lanes.rules.forget({ id }));
      print(options, rule, ({ text }) => `Forgot: ${text}`);
    },
  );
}

export function addGuidanceCommands(program: Command): void {
  addRulesCommands(program);

  addCommand(program, "trace", "show what the last turn relied on, and how sure its answer is")
    .option("-n, --limit <turns>", "how many turns, newest first", parseCount, 1)
    .option("--session <id>", "only this conversation's")
    .option("--scope <scope>", "only this scope's")
    .action(async (options: ScopeOptions & { limit: number; session?: string }) => {
      const { listTraces } = await import("../../../turn-traces.js");
      const query = { scopes: onlyScope(options), session: options.session, limit: options.limit };
      const traces = await withEngine((engine) => listTraces(engine, query));
      print(
        options,
        traces,
        () => traces.map((trace) => describeTrace(trace)).join("\n\n") || "No turn has been traced.",
      );
    });
}
