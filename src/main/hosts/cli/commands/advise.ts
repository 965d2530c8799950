import type { Command } from "commander";

export function addAdviseCommands(_program: Command): void {}
