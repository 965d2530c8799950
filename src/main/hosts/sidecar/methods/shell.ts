import type { Job } from "../../../lanes/shell/executor.js";
import type { Methods } from "../method.js";

interface Fields extends Job {
  hasStdin: boolean;
  /** For a command that the scheduler has admitted, the variables that it asked for. */
  readOnly?: Record<string, string>;
}

export const shellMethods: Methods = {
  /** The plugin keeps the state, so each call brings all of it and takes back the changes. */
  async shell({ hasStdin, readOnly, ...job }: Fields, { engine, body, signal }) {
    const stdin = hasStdin ? body : undefined;
    const { output, ...ending } = await engine.scheduler.command({ session: job.session, signal, readOnly }, (extra) =>
      engine.lanes.shell.execute({ ...job, stdin, variables: { ...job.variables, ...extra } }, signal),
    );
    const { head, tail, ...omitted } = output;
    return {
      fields: { ...ending, ...omitted, headBytes: head.length },
      body: tail.length > 0 ? Buffer.concat([head, tail]) : head,
    };
  },

  shell_release({ ticket }: { ticket: string }, { engine }) {
    engine.lanes.shell.executor.release(ticket);
    return undefined;
  },

  shell_exit_code: async ({ ticket }: { ticket: string }, { engine }) => ({
    fields: await engine.lanes.shell.executor.exitCodeOf(ticket),
  }),
};
