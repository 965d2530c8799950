import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type * as Yaml from "yaml";
import { systemCode, TalariaError } from "../../common/errors.js";
import { builtFile } from "../../common/package.js";

export function readConfigText(path: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(readFileSync(path));
  } catch (error) {
    if (systemCode(error) === "ENOENT") return "";
    if (error instanceof TypeError) throw new TalariaError("invalid_settings", `${path} is not UTF-8 text`);
    throw error;
  }
}

/** Loaded on first use, since most profiles have no `talaria:` section. */
export function yaml(): typeof Yaml {
  return createRequire(import.meta.url)(builtFile("bundles/yaml.cjs"));
}

/** Hermes's parser ends a line at a lone CR too, and this one does not. */
export function withPlainLineEnds(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

/** Parses config.yaml as Hermes does: YAML 1.1, where `off` is false and the last of two equal keys wins. */
export function parseConfig(text: string, path: string): Yaml.Document.Parsed {
  const document = yaml().parseDocument(withPlainLineEnds(text), { version: "1.1", uniqueKeys: false });
  const [error] = document.errors;
  // The parser's message goes on to quote the file, which may hold keys.
  if (error) throw new TalariaError("invalid_settings", `${path}: ${error.message.split(":\n")[0]}`);
  return document;
}

export function readSettingsSection(path: string): unknown {
  const text = readConfigText(path);
  return /talaria["']?\s*:/.test(text) ? parseConfig(text, path).toJS()?.talaria : undefined;
}
