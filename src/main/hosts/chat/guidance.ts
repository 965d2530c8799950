import type { ChatCommands } from "./chat-command.js";

export const guidanceCommands: ChatCommands = {};
