import type { CallOptions } from "../../../common/call.js";
import { TalariaError } from "../../../common/errors.js";
import type { ShellArgs, ShellOutcome, ShellResult } from "../../../common/shell.js";
import type { Lane, LaneContext } from "../context.js";

export function toShellResult({ output, ...rest }: ShellOutcome): ShellResult {
  return { output: new TextDecoder().decode(output), ...rest };
}

export class ShellLane implements Lane {
  constructor(readonly context: LaneContext) {}

  async close(): Promise<void> {}

  /** A `readOnly` command may overlap others of its session, and writes back no state. */
  async run(_args: ShellArgs, _options?: CallOptions & { readOnly?: boolean }): Promise<ShellOutcome> {
    throw new TalariaError("unavailable", "Not built yet");
  }
}
