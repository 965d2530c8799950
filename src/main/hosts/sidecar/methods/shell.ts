import type { Job } from "../../../lanes/shell/executor.js";
import type { Methods } from "../method.js";

export const shellMethods: Methods = {
  /** The plugin keeps the state, so each call brings all of it and takes back the changes. */
  async shell({ hasStdin, ...job }: Job & { hasStdin: boolean }, { engine, body, signal }) {
    const stdin = hasStdin ? body : undefined;
    const { output, ...ending } = await engine.lanes.shell.execute({ ...job, stdin }, signal);
    const { head, tail, ...omitted } = output;
    return {
      fields: { ...ending, ...omitted, headBytes: head.length },
      body: tail.length > 0 ? Buffer.concat([head, tail]) : head,
    };
  },
};
