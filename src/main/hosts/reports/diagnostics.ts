import { availableParallelism, homedir, release } from "node:os";
import { toFailure } from "../../../common/errors.js";
import type { Engine } from "../../engine.js";
import { diagnose } from "../setup/doctor.js";
import { readStatus } from "./status.js";

/** Keeps switches and numbers. A name or a path in the settings may be personal, so only their number shows. */
function withoutNames(value: unknown, key = ""): unknown {
  if (Array.isArray(value)) return `${value.length} entries`;
  if (typeof value === "string") return ["mode", "ranking"].includes(key) ? value : "set";
  if (typeof value !== "object" || value === null) return value;
  if (key === "aliases") return withoutNames(Object.keys(value));
  return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, withoutNames(inner, name)]));
}

async function readState(engine: Engine, hermesHome: string): Promise<object> {
  const { indexes, lastRequest, ...status } = await readStatus(engine, hermesHome);
  // A reason may name a file.
  const folders = indexes.flatMap((index) => index.folders).map(({ path, reason, ...folder }) => folder);
  return { ...status, folders, settings: withoutNames(engine.context.config.settings) };
}

/** A report to attach to a bug. It holds no prompt, memory, rule, session id or project path. */
export async function readDiagnostics(engine: Engine, hermesHome: string): Promise<string> {
  const report = {
    machine: { platform: process.platform, release: release(), arch: process.arch, cores: availableParallelism() },
    checks: await diagnose(engine, hermesHome, false),
    state: await readState(engine, hermesHome).catch(toFailure),
  };
  const places = [
    [hermesHome, "$HERMES_HOME"],
    [homedir(), "~"],
  ].filter(([path]) => (path?.length ?? 0) > 1);
  const hide = (text: string): string =>
    places.reduce((rest, [path = "", name = ""]) => rest.split(path).join(name), text);
  return JSON.stringify(report, (_, value) => (typeof value === "string" ? hide(value) : value), 2);
}
