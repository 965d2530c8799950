import type { Variables } from "../../../../common/shell.js";
import type { Methods } from "../method.js";

interface Candidate {
  command: string;
  view: { cwd: string; variables: Variables; definitions: string[] };
  /** How long ago the last call that could write ended. */
  ageMs: number;
}

export const batchMethods: Methods = {
  /** Says of each command whether it could be admitted in some session, before any of them runs. */
  "parallel.screen"({ commands }: { commands: string[] }, { engine }) {
    return { fields: commands.map((command) => engine.scheduler.admitter.screen(command)) };
  },

  "parallel.status": (_, { engine }) => ({ fields: { workerTasks: engine.context.pool.answered } }),

  async "parallel.admit"({ command, view, ageMs }: Candidate, { engine }) {
    const inspect = () => ({ ...view, definitions: new Set(view.definitions) });
    return { fields: await engine.scheduler.admitter.admit(command, inspect, performance.now() - ageMs) };
  },
};
