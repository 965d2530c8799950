import type { Command } from "commander";
import { addCommand, type OutputOptions, print, withEngine } from "../action.js";

function addModelCommands(program: Command): void {
  const model = program.command("model").description("manage the embedding model");
  addCommand(model, "fetch", "download the embedding model").action(async (options: OutputOptions) => {
    const { fetchModelWithProgress } = await import("../model-progress.js");
    print(options, await fetchModelWithProgress(), ({ repository, folder, downloadedBytes }) =>
      downloadedBytes > 0 ? `Downloaded ${repository} to ${folder}` : `${repository} is already in ${folder}`,
    );
  });
  addCommand(model, "status", "check that the model loads").action(async (options: OutputOptions) => {
    print(options, await withEngine((engine) => engine.context.embedder.status()), (status) =>
      status.state === "ready" ? `The model in ${status.folder} is ready` : `Ranking by keyword only: ${status.reason}`,
    );
  });
}

export function addRankingCommands(program: Command): void {
  addModelCommands(program);
}
