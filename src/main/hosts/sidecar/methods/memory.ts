import { type Caller, OWNER_SCOPE } from "../../../../common/caller.js";
import type { Methods } from "../method.js";

export const memoryMethods: Methods = {
  async prepareMemory({ caller }: { caller: Caller }, { engine }) {
    const { memory } = engine.lanes;
    await memory.prepareFor(caller);
    const isOwner = memory.scopesOf(caller).write === OWNER_SCOPE;
    return { fields: { isOwner, largeFileChars: engine.context.config.settings.memory.large_file_chars } };
  },

  async memoryEntries({ caller, needles }: { caller: Caller; needles: string[] }, { engine }) {
    return { fields: await engine.lanes.memory.toolEntries(caller, needles) };
  },

  async editMemory({ caller, ...changes }: { caller: Caller; add: string[]; remove: string[] }, { engine }) {
    await engine.lanes.memory.editForTool(caller, changes);
    return undefined;
  },
};
