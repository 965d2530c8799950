import type { Caller } from "../../../common/caller.js";
import { clip } from "../../../common/clip.js";
import type { Memory } from "../../../common/memory.js";
import type { MemoryLane } from "../../lanes/memory/memory-lane.js";
import { countOf, describeMemory } from "../memory-text.js";
import type { ChatCommands } from "./chat-command.js";

const USAGE = "memory [list [PAGE] | search TEXT | add TEXT | forget ID...]";
const PAGE_SIZE = 10;
const MAX_LINE_CHARS = 300;

type Action = (words: string[], memory: MemoryLane, caller: Caller) => Promise<string>;

function lines(memories: Memory[]): string[] {
  return memories.map((memory) => clip(describeMemory(memory, { withScope: false }), MAX_LINE_CHARS));
}

const ACTIONS: Record<string, Action> = {
  async list([pageText = "1"], memory, caller) {
    if (!/^[1-9]\d{0,8}$/.test(pageText)) return `Usage: /talaria ${USAGE}`;
    const offset = (Number(pageText) - 1) * PAGE_SIZE;
    const { memories, total } = await memory.list({ scopes: memory.scopesOf(caller).read, offset, limit: PAGE_SIZE });
    const more = offset + PAGE_SIZE < total ? [`More: /talaria memory list ${Number(pageText) + 1}`] : [];
    return [countOf(total), ...lines(memories), ...more].join("\n");
  },

  async search(words, memory, caller) {
    const scopes = memory.scopesOf(caller).read;
    const found = await memory.search({ scopes, prompt: words.join(" "), limit: PAGE_SIZE });
    return lines(found).join("\n") || "No memory matches.";
  },

  async add(words, memory, caller) {
    const scope = memory.scopesOf(caller).write;
    if (scope === undefined) return "You are not identified here, so nothing can be saved for you.";
    const { id } = await memory.remember({ scope, text: words.join(" ") });
    return `Saved as ${id}.`;
  },

  async forget(ids, memory, caller) {
    return `Forgot ${countOf((await memory.forget({ ids, scopes: memory.editableBy(caller) })).length)}.`;
  },
};

export const memoryCommands: ChatCommands = {
  memory: {
    usage: USAGE,
    async run([first = "list", ...words], engine, caller) {
      const name = first.toLowerCase();
      const action = Object.hasOwn(ACTIONS, name) && (name === "list" || words.length > 0) ? ACTIONS[name] : undefined;
      return action ? action(words, engine.lanes.memory, caller) : `Usage: /talaria ${USAGE}`;
    },
  },
};
