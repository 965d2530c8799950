import type { Command } from "commander";
import { addCommand } from "../action.js";

const actions = () => import("../setup-actions.js");

export function addSetupCommands(program: Command): void {
  addCommand(program, "install", "install the plugin into $HERMES_HOME, or update it")
    .option("--no-model", "do not download the embedding model")
    .option("--no-check", "do not check the result inside Hermes")
    .option("--link", "run the engine from where it is now, without copying it")
    .action(async (options) => (await actions()).install(options));

  addCommand(program, "uninstall", "remove the plugin, and keep its settings and data").action(async (options) =>
    (await actions()).uninstall(options),
  );

  addCommand(program, "doctor", "check the installation and each lane; exits with 1 on a fault")
    .option("--smoke", "also make one real call of each tool through Hermes")
    .action(async (options) => (await actions()).doctor(options));

  addCommand(
    program,
    "import",
    "carry over settings and data from ToolRush, Tool Slimmer and Hermes Improvements",
  ).action(async (options) => (await actions()).importOldPlugins(options));
}
