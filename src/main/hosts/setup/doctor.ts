import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { toFailure } from "../../../common/errors.js";
import { packageRoot } from "../../../common/package.js";
import { environment } from "../../config.js";
import type { Engine } from "../../engine.js";
import { checkModel, locateModel } from "../../runtime/model-files.js";
import { reportOf } from "../../runtime/run-program.js";
import { findClashes } from "../move-in/replaced-plugins.js";
import { findHermesPython } from "./find-hermes.js";
import { pluginFolder, pluginLists } from "./plugin-files.js";

const HERMES_DEADLINE_MS = 120_000;
const REINSTALL = "Run `talaria install`.";

/** `off` is the user's choice or an optional part, and is no fault. */
export interface Check {
  name: string;
  state: "ok" | "off" | "fault";
  detail: string;
  mend?: string;
}

/** What src/hermes/doctor.py prints. */
interface HermesReport {
  hermesVersion: string;
  loadFault?: string;
  sidecarFault?: string | null;
  lanes?: { name: string; state: "on" | "off" | "fault"; reason: string | null }[];
  smoke?: { tool: string; ms: number; lane: string; fault: string | null }[];
}

const ok = (name: string, detail: string): Check => ({ name, state: "ok", detail });
const fault = (name: string, detail: string, mend: string): Check => ({ name, state: "fault", detail, mend });

function checkNode(): Check {
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  if (major > 20 || (major === 20 && minor >= 19)) return ok("node", process.version);
  return fault("node", `${process.version} is too old`, "Install Node 20.19 or later, then run `talaria install`.");
}

function checkPlugin(hermesHome: string): Check {
  const folder = pluginFolder(hermesHome);
  if (!existsSync(join(folder, "plugin.yaml"))) return fault("plugin", `not installed in ${hermesHome}`, REINSTALL);
  const { enabled, disabled } = pluginLists(hermesHome);
  if (enabled.includes("talaria") && !disabled.includes("talaria")) return ok("plugin", folder);
  return fault("plugin", "installed, but not enabled in config.yaml", REINSTALL);
}

async function checkStore({ context }: Engine): Promise<Check> {
  const { path, problem } = await context.store.check();
  if (!problem) return ok("store", path);
  return fault("store", problem.message, "See the troubleshooting page. Talaria has not changed the file.");
}

async function checkEmbeddingModel({ context }: Engine): Promise<Check> {
  const status = await checkModel(locateModel(context.config));
  const mend = "Run `talaria model fetch`.";
  if (status.state === "ready") return ok("model", status.folder);
  if (status.state === "damaged") return fault("model", status.reason, mend);
  return { name: "model", state: "off", detail: `ranking by keyword only: ${status.reason}` };
}

async function askHermes(python: string, hermesHome: string, smoke: boolean): Promise<HermesReport> {
  const args = ["-P", join(packageRoot, "src", "hermes", "doctor.py"), ...(smoke ? ["--smoke"] : [])];
  // The only command that runs is doctor's own, so Hermes need not download a scanner for it.
  const env = { ...environment, HERMES_HOME: hermesHome, TIRITH_ENABLED: "false", HERMES_DISABLE_LAZY_INSTALLS: "1" };
  return reportOf(python, args, { env, cwd: tmpdir(), timeout: HERMES_DEADLINE_MS });
}

function describeReport({ hermesVersion, loadFault, sidecarFault, lanes = [], smoke = [] }: HermesReport): Check[] {
  if (loadFault) {
    const mend = "Unset HERMES_SAFE_MODE and plugins.isolation, or run `talaria install`.";
    return [fault("hermes", `${hermesVersion}: ${loadFault}`, mend)];
  }
  const hermes = ok("hermes", hermesVersion);
  if (sidecarFault) return [hermes, fault("sidecar", sidecarFault, REINSTALL)];
  const laneChecks = lanes.map(({ name, state, reason }): Check => {
    if (state !== "fault")
      return { name: `lane ${name}`, state: state === "on" ? "ok" : "off", detail: reason ?? "on" };
    return fault(`lane ${name}`, reason ?? "", "Update Talaria. Until then Hermes does this work itself.");
  });
  const smokeChecks = smoke.map(({ tool, ms, lane, fault: reason }) =>
    reason
      ? fault(`smoke ${tool}`, reason, "See logs/agent.log in Hermes's home.")
      : ok(`smoke ${tool}`, `${ms.toFixed(1)} ms, by ${lane === "stock" ? "Hermes itself" : `the ${lane} lane`}`),
  );
  return [hermes, ...laneChecks, ...smokeChecks];
}

async function checkHermes(hermesHome: string, smoke: boolean): Promise<Check[]> {
  const python = findHermesPython(hermesHome);
  const mend = "Run this as `hermes talaria doctor`, or set TALARIA_HERMES_PYTHON to the Python that Hermes runs on.";
  if (!python) return [fault("hermes", "not found", mend)];
  try {
    return describeReport(await askHermes(python, hermesHome, smoke));
  } catch (error) {
    return [fault("hermes", `${python}: ${toFailure(error).message}`, mend)];
  }
}

/** Examines an installation, in a real Hermes process too. `smoke` also makes one call of each tool. */
export async function diagnose(engine: Engine, hermesHome: string, smoke: boolean): Promise<Check[]> {
  const checks = [checkNode()];
  try {
    checks.push(ok("settings", engine.context.config.settings.enabled ? "valid" : "valid, and Talaria is turned off"));
    const plugin = checkPlugin(hermesHome);
    const clashes = findClashes(hermesHome).map(({ plugin, clash, mend }) => fault(plugin, clash, mend));
    checks.push(plugin, ...clashes, await checkStore(engine), await checkEmbeddingModel(engine));
    if (plugin.state === "ok") checks.push(...(await checkHermes(hermesHome, smoke)));
  } catch (error) {
    const { code, message } = toFailure(error);
    if (code !== "invalid_settings") throw error;
    checks.push(fault("settings", message, `Correct ${engine.context.config.configFile}.`));
  }
  return checks;
}
