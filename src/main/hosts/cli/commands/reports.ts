import type { Command } from "commander";
import { addCommand, type OutputOptions, print, withEngine } from "../action.js";

export function addReportCommands(program: Command): void {
  addCommand(program, "status", "show the lanes, the model, what is indexed and the tokens saved").action(
    async (options: OutputOptions) => {
      const { readStatus, describeStatus } = await import("../../reports/status.js");
      print(options, await withEngine(readStatus), describeStatus);
    },
  );

  addCommand(program, "privacy", "show what Talaria stores, and where").action(async (options: OutputOptions) => {
    const { readPrivacy, describePrivacy } = await import("../../reports/privacy.js");
    print(options, await withEngine(async ({ context }) => readPrivacy(context.config)), describePrivacy);
  });

  addCommand(program, "diagnostics", "print a report for a bug, as JSON, with nothing personal in it").action(
    async () => {
      const { readDiagnostics } = await import("../../reports/diagnostics.js");
      console.log(await withEngine(readDiagnostics));
    },
  );
}
