import type { ChatCommands } from "./chat-command.js";

export const memoryCommands: ChatCommands = {};
