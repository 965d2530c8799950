import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { TalariaError } from "../../../common/errors.js";
import { builtFile, packageRoot } from "../../../common/package.js";
import { hermesProfile } from "../../config.js";
import { replaceFile } from "../../runtime/replace-file.js";
import { editedConfig } from "../../settings/config-edit.js";
import { parseConfig, readConfigText } from "../../settings/config-file.js";
import { copyEngine, copyFolder } from "./engine-copy.js";

const NAME = "talaria";

export function pluginFolder(hermesHome: string): string {
  return join(hermesHome, "plugins", NAME);
}

/** The `plugins.enabled` and `plugins.disabled` lists of config.yaml. */
export function pluginLists(hermesHome: string): Record<"enabled" | "disabled", string[]> {
  const { configFile } = hermesProfile(hermesHome);
  const plugins = parseConfig(readConfigText(configFile), configFile).toJS()?.plugins;
  const list = (key: string): string[] => {
    const names = plugins?.[key] ?? [];
    if (Array.isArray(names)) return names;
    throw new TalariaError("invalid_settings", `${configFile}: plugins.${key} must be a list`);
  };
  return { enabled: list("enabled"), disabled: list("disabled") };
}

/** Works out the change to config.yaml now, so that a bad file stops everything, and gives the step that writes it. */
function planEnabling(hermesHome: string, enabled: boolean): () => void {
  const { configFile } = hermesProfile(hermesHome);
  const changes = Object.entries(pluginLists(hermesHome)).flatMap(([key, names]) => {
    const belongs = enabled && key === "enabled";
    if (names.includes(NAME) === belongs) return [];
    return { path: [key], value: belongs ? [...names, NAME] : names.filter((name) => name !== NAME) };
  });
  const before = readConfigText(configFile);
  const after = editedConfig(before, configFile, "plugins", changes);
  return () => {
    if (after !== before) replaceFile(configFile, after);
  };
}

/** With `link` the plugin runs the engine from where it is now. Otherwise it gets a copy of its own. */
export function installPlugin(hermesHome: string, { link }: { link: boolean }): void {
  const folder = pluginFolder(hermesHome);
  if (link && packageRoot.startsWith(join(folder, "engine"))) {
    throw new TalariaError("invalid_argument", "--link needs an engine outside the plugin's folder");
  }
  const enable = planEnabling(hermesHome, true);
  const { home } = hermesProfile(hermesHome);
  mkdirSync(home, { recursive: true, mode: 0o700 });
  mkdirSync(dirname(folder), { recursive: true });
  // Three levels down is deeper than Hermes looks for plugins, and on the same file system.
  const staging = mkdtempSync(join(dirname(folder), ".talaria-"));
  try {
    const draft = join(staging, "swap", "new");
    copyFolder(join(packageRoot, "src", "hermes"), draft);
    // Hermes serves no file from outside the plugin's folder, so the page is copied even with `link`.
    copyFolder(builtFile("dashboard"), join(draft, "dashboard", "page"));
    if (!link) copyEngine(join(draft, "engine"));
    const engine = { node: process.execPath, root: link ? packageRoot : "engine" };
    writeFileSync(join(draft, "engine.json"), JSON.stringify(engine));
    if (existsSync(folder)) renameSync(folder, join(staging, "swap", "old"));
    renameSync(draft, folder);
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
  enable();
}

/** Leaves the settings and the state folder. */
export function removePlugin(hermesHome: string): void {
  planEnabling(hermesHome, false)();
  rmSync(pluginFolder(hermesHome), { recursive: true, force: true });
}
