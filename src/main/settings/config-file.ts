import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type * as Yaml from "yaml";
import { systemCode, TalariaError } from "../../common/errors.js";

export function readConfigText(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    if (systemCode(error) === "ENOENT") return "";
    throw error;
  }
}

/** Parses config.yaml as Hermes does: YAML 1.1, where `off` is false and the last of two equal keys wins. */
export function parseConfig(text: string, path: string): Yaml.Document.Parsed {
  const yaml: typeof Yaml = createRequire(import.meta.url)("yaml");
  const document = yaml.parseDocument(text, { version: "1.1", uniqueKeys: false, keepSourceTokens: true });
  const [error] = document.errors;
  // The parser's message goes on to quote the file, which may hold keys.
  if (error) throw new TalariaError("invalid_settings", `${path}: ${error.message.split(":\n")[0]}`);
  return document;
}

export function readSettingsSection(path: string): unknown {
  const text = readConfigText(path);
  return text.includes("talaria") ? parseConfig(text, path).toJS()?.talaria : undefined;
}
