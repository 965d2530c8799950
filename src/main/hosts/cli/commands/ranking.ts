import type { Command } from "commander";

export function addRankingCommands(_program: Command): void {}
