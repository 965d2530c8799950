import type { Command } from "commander";
import { addCommand } from "../action.js";

export function addSetupCommands(program: Command): void {
  addCommand(program, "install", "install the plugin into $HERMES_HOME")
    .option("--no-model", "do not download the embedding model")
    .option("--link", "run the engine from where it is now, without copying it")
    .option("--no-check", "do not run doctor afterwards")
    .action(async () => {
      const { installPlugin } = await import("../../setup/plugin-files.js");
      const { defaultHermesHome } = await import("../../../config.js");
      installPlugin(defaultHermesHome(), { link: true });
    });
}
