import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { Config, hermesProfile } from "../src/main/config.js";
import { LANE_NAMES } from "../src/main/settings/schema.js";
import { scratch } from "./support/scratch.js";

const configOf = (text: string | Uint8Array) => new Config(hermesProfile(scratch({ "config.yaml": text })));
const offLanes = (config: Config) => LANE_NAMES.filter((lane) => !config.isOn(lane));

afterEach(() => vi.unstubAllEnvs());

test.each([
  ...LANE_NAMES.map((lane) => [`TALARIA_${lane.toUpperCase()}`, "0", [lane]] as const),
  ["TALARIA", "Off", LANE_NAMES],
  ["TOOLRUSH_FASTLANE", "FALSE", ["read"]],
  ["TOOLRUSH_SEARCH", "no", ["search"]],
  ["TOOLRUSH_PERSIST", " 0 ", ["shell"]],
  ["TOOLRUSH_PARALLEL", "off", ["parallel"]],
  ["TALARIA", "1", []],
])("%s=%s turns off %j", (name, value, lanes) => {
  vi.stubEnv(name, value);
  expect(offLanes(configOf(""))).toEqual(lanes);
});

test.each([
  ["plain", "talaria:\n  read:\n    enabled: false\n"],
  ["BOM, CRLF and empty lines", "\uFEFFtalaria:\r\n\r\n  read:\r\n    enabled: false\r\n\r\n"],
  ["CR alone", "# mine\rtalaria:\r  read:\r    enabled: false\r"],
  ["YAML 1.1 words and an empty section", "talaria:\n  shell:\n  read: {enabled: Off}"],
])("reads config.yaml: %s", (_, text) => {
  expect(offLanes(configOf(text))).toEqual(["read"]);
});

test.each([
  ["talaria: {slim: {topk: 3}}", 'talaria.slim.topk is not a setting. Did you mean "top_k"?'],
  ["talaria: {Memory: {}}", 'talaria.Memory is not a setting. Did you mean "memory"?'],
  ["talaria: {slim: {profiles: {cli: {dryrun: true}}}}", 'Did you mean "dry_run"?'],
  ["talaria: {slim: {top_k: many}}", "talaria.slim.top_k: "],
  [Buffer.from("\uFEFFtalaria: {}", "utf16le"), "is not UTF-8 text"],
])("names the fault in %s", (text, message) => {
  expect(() => configOf(text).settings).toThrow(message);
});

test("an edit counts at once", () => {
  const config = configOf("talaria: {}");
  expect(config.isOn("slim")).toBe(true);
  writeFileSync(join(config.configFile as string), "talaria: {slim: {enabled: false}}");
  expect(config.offSwitch("slim")).toBe("talaria.slim.enabled");
});
