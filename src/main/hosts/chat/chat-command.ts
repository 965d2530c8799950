import type { Caller } from "../../../common/caller.js";
import type { Engine } from "../../engine.js";

/** A word after `/talaria` in chat. It may show and change only what belongs to `caller`. */
export interface ChatCommand {
  usage: string;
  run(words: string[], engine: Engine, caller: Caller): Promise<string>;
}

export type ChatCommands = Record<string, ChatCommand>;
