import type { Command } from "commander";
import { addCommand, type OutputOptions, parseCount, print, withEngine } from "../action.js";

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

const actions = (): Promise<typeof import("../tool-actions.js")> => import("../tool-actions.js");

function addToolCommand(program: Command, usage: string, description: string): Command {
  return addCommand(program, usage, description)
    .option("--tools <file>", "a JSON list of tools (default: the tools that Hermes last had)")
    .option("--entry <name>", "the entry point whose profile applies", "cli");
}

export function addRankingCommands(program: Command): void {
  addToolCommand(program, "select <prompt...>", "show the tools that a new conversation would list")
    .option("--reply <text>", "the assistant's reply before the prompt")
    .action(async (words, options) => (await actions()).select(words, options));
  addToolCommand(
    program,
    "eval <cases>",
    "score tool selection on labelled prompts, in JSON Lines, JSON or YAML",
  ).action(async (file, options) => (await actions()).evaluate(file, options));
  addToolCommand(program, "index [query...]", "list the indexed tools, or search them")
    .option("--limit <count>", "the most tools to show", parseCount)
    .action(async (words, options) => (await actions()).index(words, options));
  addModelCommands(program);
}
