import { Command, CommanderError } from "commander";
import { toFailure } from "../../../common/errors.js";
import { packageVersion } from "../../../common/package.js";
import { addAdviseCommands } from "./commands/advise.js";
import { addBenchCommand } from "./commands/bench.js";
import { addClassifyCommand } from "./commands/classify.js";
import { addGuidanceCommands } from "./commands/guidance.js";
import { addMcpCommand } from "./commands/mcp.js";
import { addMemoryCommands } from "./commands/memory.js";
import { addRankingCommands } from "./commands/ranking.js";
import { addReportCommands } from "./commands/reports.js";
import { addSetupCommands } from "./commands/setup.js";

const USAGE_EXIT_CODE = 2;

/** Runs `talaria ARGS`, and gives its exit code. */
export async function runProgram(args: string[]): Promise<number> {
  const program = new Command("talaria")
    .description("Fast tools, slim tool lists and unbounded memory for Hermes Agent")
    .version(packageVersion())
    .showHelpAfterError("Add --help for the usage.")
    .exitOverride();
  addSetupCommands(program);
  addReportCommands(program);
  addBenchCommand(program);
  addClassifyCommand(program);
  addRankingCommands(program);
  addAdviseCommands(program);
  addMemoryCommands(program);
  addGuidanceCommands(program);
  addMcpCommand(program);
  try {
    await program.parseAsync(args, { from: "user" });
    return Number(process.exitCode ?? 0);
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : USAGE_EXIT_CODE;
    const failure = toFailure(error);
    if (args.includes("--json")) console.log(JSON.stringify({ error: failure }));
    console.error(`talaria: ${failure.message}`);
    return failure.code === "invalid_argument" ? USAGE_EXIT_CODE : 1;
  }
}
