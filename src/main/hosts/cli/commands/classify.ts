import type { Command } from "commander";

export function addClassifyCommand(_program: Command): void {}
