import type { Methods } from "../method.js";

export const dashboardMethods: Methods = {
  async dashboard({ action, args }: { action: string; args: unknown }, { engine }) {
    const { runAction } = await import("../../steering/dashboard-actions.js");
    return { fields: await runAction(engine, action, args) };
  },
};
