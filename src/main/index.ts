import { TalariaError } from "../common/errors.js";
import type { ConfigOptions } from "./config.js";
import { Engine } from "./engine.js";

export type { BatchOptions, Call, Verdict } from "../common/batch.js";
export type { CallOptions } from "../common/call.js";
export { type ErrorCode, type Failure, TalariaError } from "../common/errors.js";
export type { RecallArgs, Recalled, RememberArgs } from "../common/memory.js";
export type { ReadArgs, ReadResult } from "../common/read.js";
export type { SearchArgs, SearchResult } from "../common/search.js";
export type { ShellArgs, ShellResult } from "../common/shell.js";
export type { SelectArgs, Selection } from "../common/slim.js";
export type { ConfigOptions as EngineOptions } from "./config.js";
export type { BatchResult, Engine } from "./engine.js";
export type { SettingsInput as Settings } from "./settings/schema.js";

export async function createEngine(options: ConfigOptions): Promise<Engine> {
  if (typeof options?.home !== "string" || options.home === "") {
    throw new TalariaError("invalid_argument", "home: expected the path of a state folder");
  }
  const engine = new Engine(options);
  engine.context.pool.start();
  return engine;
}
