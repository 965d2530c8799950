import { isDeepStrictEqual } from "node:util";
import { toFailure } from "../../../common/errors.js";
import { environment, hermesProfile } from "../../config.js";
import type { Engine } from "../../engine.js";
import { type Change, editSettings } from "../../settings/config-edit.js";
import { parseConfig, readConfigText } from "../../settings/config-file.js";
import { parseSettings } from "../../settings/schema.js";
import { valueAt } from "../steering/settings-changes.js";
import { carrySettings } from "./old-settings.js";
import { carryStores } from "./old-stores.js";
import type { Report } from "./report.js";

/** Two old keys can mean one setting. Lists then add up, and off wins over on. */
function combine(earlier: unknown, later: unknown): unknown {
  if (Array.isArray(earlier) || Array.isArray(later)) return [...new Set([earlier ?? [], later ?? []].flat())];
  return earlier === false ? false : later;
}

function carryConfig(configFile: string, report: Report): void {
  const config = parseConfig(readConfigText(configFile), configFile).toJS() ?? {};
  const wanted = new Map<string, Change>();
  for (const item of carrySettings(config)) {
    if ("reason" in item) {
      report.left.push(item);
      continue;
    }
    try {
      for (const { path, value } of item.changes)
        parseSettings(path.reduceRight((inner, key) => ({ [key]: inner }), value));
    } catch (error) {
      report.left.push({ from: item.from, reason: toFailure(error).message });
      continue;
    }
    const names = item.changes.map(({ path }) => ["talaria", ...path].join("."));
    const overruled = item.changes.findIndex(({ path, value }) => {
      const own = valueAt(config.talaria, path);
      return own !== undefined && !isDeepStrictEqual(combine(own, value), own);
    });
    if (overruled >= 0) report.left.push({ from: item.from, reason: `${names[overruled]} is already set, and stays` });
    else report.carried.push({ from: item.from, to: names.join(", ") || "how Talaria always works" });
    for (const { path, value } of item.changes.filter((change) => valueAt(config.talaria, change.path) === undefined)) {
      const key = JSON.stringify(path);
      wanted.set(key, { path, value: combine(wanted.get(key)?.value, value) });
    }
  }
  editSettings(configFile, [...wanted.values()]);
}

/** Turns the replaced plugins' settings and stores into Talaria's. It deletes nothing, and can be run again. */
export async function moveIn(engine: Engine, hermesHome: string): Promise<Report> {
  const report: Report = { carried: [], left: [] };
  // The stores go first, since the old settings may turn their lanes off.
  await carryStores(engine, hermesHome, report);
  carryConfig(hermesProfile(hermesHome).configFile, report);
  if (environment.HERMES_EMBEDDING_MODEL) {
    const reason = "Talaria runs ONNX models: set talaria.model.path to a folder that holds one";
    report.left.push({ from: "HERMES_EMBEDDING_MODEL", reason });
  }
  return report;
}
