import { type Command, InvalidArgumentError } from "commander";
import type { Engine } from "../../engine.js";

// Command files are loaded for `--help` too, so they import the engine and all else that is heavy inside an action.

export interface OutputOptions {
  json?: boolean;
}

/** Adds a subcommand that takes `--json`. */
export function addCommand(parent: Command, usage: string, description: string): Command {
  return parent.command(usage).description(description).option("--json", "print the result as JSON");
}

/** Runs `work` on the engine of `$HERMES_HOME`, and closes it. */
export async function withEngine<Result>(
  work: (engine: Engine, hermesHome: string) => Promise<Result>,
): Promise<Result> {
  const [{ Engine }, config] = await Promise.all([import("../../engine.js"), import("../../config.js")]);
  const hermesHome = config.defaultHermesHome();
  const engine = new Engine(config.hermesProfile(hermesHome));
  try {
    return await work(engine, hermesHome);
  } finally {
    await engine.close();
  }
}

export function print<Result>(options: OutputOptions, result: Result, describe: (result: Result) => string): void {
  console.log(options.json ? JSON.stringify(result, null, 2) : describe(result));
}

export function parseCount(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("Expected a whole number.");
  return Number(text);
}
