import type { ChatCommands } from "./chat-command.js";

export const slimCommands: ChatCommands = {};
