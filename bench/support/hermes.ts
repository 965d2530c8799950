import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { packageRoot } from "../../src/common/package.js";

/** The options of `Home` in test/hermes/support/hermes.py. */
export interface HomeOptions {
  plugin?: boolean;
  work?: string;
  config?: object;
  env?: Record<string, string>;
}

const TIME_TOOL = `
import time
started = time.perf_counter()
text = tool(name, args, session)
result = {"ms": (time.perf_counter() - started) * 1000, "text": text}`;

export type BenchHermes = Awaited<ReturnType<typeof startHermes>>;

export async function startHermes(options: HomeOptions = {}) {
  const args = [join(packageRoot, "bench/support/hermes_host.py"), JSON.stringify(options), "3"];
  const host = spawn(join(packageRoot, ".venv/bin/python"), args, { stdio: ["pipe", 2, 2, "pipe"] });
  const replies = createInterface({ input: host.stdio[3] as Readable })[Symbol.asyncIterator]();

  /** Runs Python beside Hermes, with the test harness's `hermes`, `model` and `call`, and gives its `result`. */
  async function outside<Result>(code: string, values: object = {}): Promise<Result> {
    host.stdin?.write(`${JSON.stringify({ code, values })}\n`);
    const reply = JSON.parse((await replies.next()).value ?? '{"error": "The Hermes host ended"}');
    if ("error" in reply) throw new Error(reply.error);
    return reply.result;
  }

  /** Runs Python in the Hermes process, and gives its `result`. */
  const inside = <Result>(code: string, values: object = {}) =>
    outside<Result>("result = hermes.run(code, **values)", { code, values });

  await inside("import model_tools");
  return {
    outside,
    inside,
    /** One `model_tools.handle_function_call`, timed in the Hermes process. */
    tool: (name: string, args: object, session = "s1") =>
      inside<{ ms: number; text: string }>(TIME_TOOL, { name, args, session }),
    async close(): Promise<void> {
      host.stdin?.end();
      await once(host, "exit");
    },
  };
}
