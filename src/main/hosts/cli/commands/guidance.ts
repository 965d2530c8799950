import type { Command } from "commander";

export function addGuidanceCommands(_program: Command): void {}
