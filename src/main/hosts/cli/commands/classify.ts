import type { Command } from "commander";
import { addCommand, type OutputOptions, print } from "../action.js";

export function addClassifyCommand(program: Command): void {
  addCommand(program, "classify <command>", "say whether a shell command only reads, and so may overlap others").action(
    async (command: string, options: OutputOptions) => {
      const { classify } = await import("../../../scheduler/classifier/classify.js");
      print(
        options,
        classify(command),
        ({ readOnly, reason }) => `${readOnly ? "read-only" : "runs alone"}: ${reason}`,
      );
    },
  );
}
