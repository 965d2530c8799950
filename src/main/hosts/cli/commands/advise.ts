import { type Command, Option } from "commander";
import { RANGES, TOOL_MOVES, type ToolMove } from "../../../../common/dashboard.js";
import { addCommand, parseCount } from "../action.js";

const MOVE_HELP: Record<ToolMove, string> = {
  pin: "always list a tool for an entry point",
  unpin: "list a pinned tool only when it ranks",
  block: "keep a tool from the model for an entry point",
  unblock: "lift an entry point's block on a tool",
};

const actions = (): Promise<typeof import("../steering-actions.js")> => import("../steering-actions.js");

export function addAdviseCommands(program: Command): void {
  const advise = addCommand(program, "advise", "recommend settings from real use, as a diff").action(async (options) =>
    (await actions()).advise(options),
  );
  for (const [name, description, action] of [
    ["dry-run", "keep full tool lists, and record what slimming would do", "dryRun"],
    ["apply", "back up config.yaml, and apply the recommended settings", "apply"],
    ["rollback", "undo the last apply or dry-run, and keep later edits", "rollback"],
  ] as const) {
    // Commander gives --json to `advise`, wherever it stands.
    addCommand(advise, name, description).action(async () => (await actions())[action](advise.opts()));
  }

  for (const move of TOOL_MOVES) {
    addCommand(program, `${move} <tool>`, MOVE_HELP[move])
      .option("--entry <name>", 'the entry point, or "default" for the profile that all inherit', "cli")
      .action(async (tool, options) => (await actions()).move(move, tool, options));
  }

  addCommand(program, "decisions", "show recent slimming decisions with their scores")
    .option("--entry <name>", "only this entry point's")
    .option("-n, --limit <count>", "how many, newest first", parseCount, 10)
    .action(async (options) => (await actions()).decisions(options));

  addCommand(program, "usage", "show tokens, cost and tool latency over time")
    .addOption(new Option("--range <range>", "how far back").choices(RANGES).default("24h"))
    .action(async (options) => (await actions()).usage(options));
}
