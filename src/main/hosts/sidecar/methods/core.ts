import type { Caller } from "../../../../common/caller.js";
import type { Methods } from "../method.js";
import { warmUpRanking, warmUpTools } from "../warm-up.js";

export const coreMethods: Methods = {
  settings: (_, { engine }) => ({ fields: engine.context.config.settings }),

  async chat({ text, caller }: { text: string; caller: Caller }, { engine }) {
    const { answerChat } = await import("../../chat/chat.js");
    return { fields: await answerChat(text, engine, caller) };
  },

  async warmUpRanking(_, { engine }) {
    await warmUpRanking(engine);
    return undefined;
  },

  async warmUpTools(_, { engine }) {
    await warmUpTools(engine);
    return undefined;
  },

  async settled(_, { engine }) {
    await engine.settled();
    return undefined;
  },
};
