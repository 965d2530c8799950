import { guideTurn, type TurnArgs } from "../../../turn.js";
import { type EndedTurn, recordTurn } from "../../../turn-traces.js";
import type { Methods } from "../method.js";

export const guidanceMethods: Methods = {
  guideTurn: async (args: TurnArgs, { engine }) => ({ fields: await guideTurn(engine, args) }),

  async traceTurn(turn: Omit<EndedTurn, "context">, { engine, body }) {
    await recordTurn(engine, { ...turn, context: new TextDecoder().decode(body) });
    return undefined;
  },
};
