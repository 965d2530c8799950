import type { Methods } from "../method.js";

export const coreMethods: Methods = {
  settings: (_, { engine }) => ({ fields: engine.context.config.settings }),

  async settled(_, { engine }) {
    await engine.settled();
    return undefined;
  },
};
