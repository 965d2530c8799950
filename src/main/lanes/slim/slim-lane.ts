import { TalariaError } from "../../../common/errors.js";
import type { DecideArgs, Decision, ScoredTool, SelectArgs, Selection, Turn } from "../../../common/slim.js";
import { resolveProfile, type SlimSettings } from "../../settings/slim.js";
import type { Lane, LaneContext } from "../context.js";

export class SlimLane implements Lane {
  constructor(readonly context: LaneContext) {}

  settingsFor(entry?: string): SlimSettings {
    return resolveProfile(this.context.config.settings.slim, entry);
  }

  async close(): Promise<void> {}

  async decide(_args: DecideArgs): Promise<Decision> {
    throw new TalariaError("unavailable", "Not built yet");
  }

  async rank(_args: Turn & { limit?: number }): Promise<ScoredTool[]> {
    throw new TalariaError("unavailable", "Not built yet");
  }

  async select(_args: SelectArgs): Promise<Selection> {
    throw new TalariaError("unavailable", "Not built yet");
  }
}
