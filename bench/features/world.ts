import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { builtFile } from "../../src/common/package.js";
import { hermesProfile } from "../../src/main/config.js";
import { createEngine } from "../../src/main/index.js";
import { connectMcp } from "../../test/support/mcp.js";
import { startHermes } from "../support/hermes.js";

export const INTERFACES = ["Library", "Hermes", "CLI", "MCP"] as const;
export type Interface = (typeof INTERFACES)[number];

export interface Answer {
  ms: number;
  text: string;
}

/** Makes one call through one interface. No two calls of a run get the same number. */
export type Way = (call: number) => Promise<Answer>;

/** One feature at one size. */
export interface Trial extends Partial<Record<Interface, Way>> {
  size: string;
  /** Throws unless the call did its job. */
  check(text: string, call: number): unknown;
}

export type World = Awaited<ReturnType<typeof openWorld>>;
/** A part's features, by name. Each is set up just before it is timed. */
export type Part = Record<string, (world: World) => Promise<Trial> | Trial>;

const CLI = builtFile("main/hosts/cli/main.js");
const TIME_PYTHON = `
import json, time
started = time.perf_counter()
answer = eval(expression)
result = {"ms": (time.perf_counter() - started) * 1000, "text": answer if isinstance(answer, str) else json.dumps(answer)}`;
const ATTACH = `
import hermes_cli.commands
from hermes_cli.plugins import get_plugin_command_handler
plugin("lifecycle").ensure_attached()
chat, dashboard = get_plugin_command_handler("talaria"), plugin("dashboard.routes").forward`;

export async function timed(work: () => Promise<unknown>): Promise<Answer> {
  const started = performance.now();
  const result = await work();
  const ms = performance.now() - started;
  return { ms, text: typeof result === "string" ? result : JSON.stringify(result) };
}

export function assertHolds(answer: string, ...parts: string[]): void {
  for (const part of parts) assert.ok(answer.includes(part), `"${part}" is not in: ${answer.slice(0, 600)}`);
}

/** The four interfaces on one Hermes home, with `tree` as their folder. Inputs are `scale` times their usual size. */
export async function openWorld(scale: number, tree: string, talaria: object) {
  const hermes = await startHermes({
    work: tree,
    config: {
      talaria: { ...talaria, rules: { max_rules: 500 }, trace: { max_turns: 100_000 } },
      code_execution: { max_tool_calls: 10_000 },
      // Hermes's background review would take the scripted replies.
      memory: { nudge_interval: 0 },
      skills: { creation_nudge_interval: 0 },
    },
  });
  await hermes.inside(ATTACH);
  const env = await hermes.outside<Record<string, string> & { HERMES_HOME: string }>("result = hermes.home.env");
  const home = env.HERMES_HOME;
  const engine = await createEngine(hermesProfile(home));
  const server = await connectMcp([CLI, "mcp", "--shell", tree], env);
  const python = (expression: string, values: object) => hermes.inside<Answer>(TIME_PYTHON, { expression, ...values });

  async function runCli(args: string[], hermesHome: string): Promise<string> {
    const child = spawn(process.execPath, [CLI, ...args], { env: { ...env, HERMES_HOME: hermesHome } });
    const [output, errors, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
    assert.equal(code, 0, errors);
    return output;
  }

  return {
    scale,
    tree,
    home,
    engine,
    hermes,
    /** An empty folder that goes when the world is closed. */
    scratch: () => mkdtempSync(join(home, "..", "scratch-")),
    chat: (words: string) => python("chat(words)", { words }),
    dashboard: (action: string, args = {}) => python("dashboard(action, args)", { action, args }),
    cli: (args: string[], hermesHome = home) => timed(() => runCli(args, hermesHome)),
    mcp: (tool: string, args: object) => timed(async () => (await server.call(tool, args)).texts.join("\n")),
    /** Waits until the library and the sidecar have no indexing or embedding left to do. */
    async settle(): Promise<void> {
      await engine.settled();
      await hermes.inside("plugin('sidecar').call('settled', timeout_s=600)");
    },
    async close(): Promise<void> {
      await Promise.all([engine.close(), server.client.close()]);
      await hermes.close();
    },
  };
}
