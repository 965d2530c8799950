import { statSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { TalariaError } from "../common/errors.js";
import { readConfigText, readSettingsSection } from "./settings/config-file.js";
import { type LaneName, parseSettings, type Settings, type SettingsInput } from "./settings/schema.js";

/** The process's variables. No other file reads them from Node. */
export const environment: Readonly<Record<string, string | undefined>> = process.env;

const TOOLRUSH_SWITCHES: Partial<Record<LaneName, string>> = {
  read: "TOOLRUSH_FASTLANE",
  search: "TOOLRUSH_SEARCH",
  shell: "TOOLRUSH_PERSIST",
  parallel: "TOOLRUSH_PARALLEL",
};

export interface ConfigOptions {
  /** The state folder. */
  home: string;
  /** A Hermes config.yaml. Its `talaria:` section is read again whenever the file changes. */
  configFile?: string;
  /** Settings to use where there is no `configFile`. */
  settings?: SettingsInput;
}

/** `$HERMES_HOME`, or else the profile that a plain `hermes` would use. */
export function defaultHermesHome(): string {
  const named = environment.HERMES_HOME?.trim();
  if (named) return resolve(named);
  const localData = environment.LOCALAPPDATA ?? join(homedir(), "AppData", "Local");
  const root = process.platform === "win32" ? join(localData, "hermes") : join(homedir(), ".hermes");
  const active = readConfigText(join(root, "active_profile")).trim();
  return active === "" || active === "default" ? root : join(root, "profiles", active);
}

export function hermesProfile(hermesHome: string): Required<Omit<ConfigOptions, "settings">> {
  return { home: join(hermesHome, "talaria"), configFile: join(hermesHome, "config.yaml") };
}

export class Config {
  readonly home: string;
  readonly configFile: string | undefined;
  #settings: Settings;
  #fileStamp: string | undefined;

  constructor({ home, configFile, settings }: ConfigOptions) {
    this.home = resolve(home);
    this.configFile = configFile;
    this.#settings = parseSettings(settings);
  }

  /** The same object until the settings change. Throws while the file is invalid. */
  get settings(): Settings {
    if (this.configFile === undefined) return this.#settings;
    const file = statSync(this.configFile, { throwIfNoEntry: false });
    const stamp = `${file?.ino}:${file?.size}:${file?.ctimeMs}`;
    if (stamp !== this.#fileStamp) {
      this.#settings = parseSettings(readSettingsSection(this.configFile));
      this.#fileStamp = stamp;
    }
    return this.#settings;
  }

  /** The switch or setting that turns a lane off, if one does. */
  offSwitch(lane: LaneName): string | undefined {
    const variable = ["TALARIA", `TALARIA_${lane.toUpperCase()}`, TOOLRUSH_SWITCHES[lane]].find(
      (name) => name && /^\s*(0|false|no|off)\s*$/i.test(environment[name] ?? ""),
    );
    if (variable) return variable;
    const { settings } = this;
    if (!settings.enabled) return "talaria.enabled";
    return settings[lane].enabled ? undefined : `talaria.${lane}.enabled`;
  }

  isOn(lane: LaneName): boolean {
    return this.offSwitch(lane) === undefined;
  }

  requireOn(lane: LaneName): void {
    const name = this.offSwitch(lane);
    if (name) throw new TalariaError("lane_off", `The ${lane} lane is turned off by ${name}`);
  }
}
