import type { Caller } from "../../../common/caller.js";
import type { Engine } from "../../engine.js";
import type { ChatCommands } from "./chat-command.js";
import { guidanceCommands } from "./guidance.js";
import { memoryCommands } from "./memory.js";
import { slimCommands } from "./slim.js";

const COMMANDS: ChatCommands = { ...slimCommands, ...memoryCommands, ...guidanceCommands };

/** Answers `/talaria TEXT`. */
export async function answerChat(text: string, engine: Engine, caller: Caller): Promise<string> {
  const [first = "", ...words] = text.trim().split(/\s+/);
  const name = first.toLowerCase() || "help";
  const command = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  if (command) return command.run(words, engine, caller);
  const usages = Object.values(COMMANDS).map(({ usage }) => `/talaria ${usage}`);
  return [name === "help" ? "Talaria's commands:" : "That is not one of Talaria's commands:", ...usages].join("\n");
}
