import { createHash } from "node:crypto";
import { createReadStream, existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { toFailure } from "../../common/errors.js";
import type { ModelPaths } from "../../workers/embed/encoder.js";
import { type Config, environment } from "../config.js";

export interface ModelFile {
  path: string;
  bytes: number;
  sha256: string;
}

export interface PinnedModel {
  repository: string;
  revision: string;
  files: ModelFile[];
}

export const DEFAULT_MODEL: PinnedModel = {
  repository: "Xenova/all-MiniLM-L6-v2",
  revision: "751bff37182d3f1213fa05d7196b954e230abad9",
  files: [
    {
      path: "onnx/model_quantized.onnx",
      bytes: 22_972_370,
      sha256: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    },
    {
      path: "tokenizer.json",
      bytes: 711_661,
      sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    },
    {
      path: "tokenizer_config.json",
      bytes: 366,
      sha256: "9261e7d79b44c8195c1cada2b453e55b00aeb81e907a6664974b4d7776172ab3",
    },
  ],
};

const WEIGHT_FILES = ["onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx"] as const;

export interface ModelLocation {
  folder: string;
  /** Whether this is the download, whose files must match their pinned hashes. */
  isPinned: boolean;
  paths: ModelPaths;
}

export type ModelStatus =
  /** `id` changes whenever the vectors would. */
  | { state: "ready"; folder: string; id: string }
  | { state: "missing" | "damaged"; folder: string; reason: string }
  | { state: "off"; reason: string };

/** Where the download goes. Every state folder of this user shares it. */
export function defaultModelFolder(): string {
  const { TALARIA_CACHE_DIR, XDG_CACHE_HOME, LOCALAPPDATA } = environment;
  const userCache = XDG_CACHE_HOME || (process.platform === "win32" && LOCALAPPDATA) || join(homedir(), ".cache");
  return resolve(TALARIA_CACHE_DIR || join(userCache, "talaria"), "models", DEFAULT_MODEL.repository);
}

/** Undefined when the settings turn the model off. */
export function locateModel(config: Config): ModelLocation | undefined {
  const { enabled, path } = config.settings.model;
  if (!enabled) return undefined;
  const base = config.configFile === undefined ? "." : dirname(config.configFile);
  const folder = path === null ? defaultModelFolder() : resolve(base, path.replace(/^~(?=$|[\\/])/, homedir));
  const weights = WEIGHT_FILES.find((name) => existsSync(join(folder, name))) ?? WEIGHT_FILES[0];
  const paths = {
    weights: join(folder, weights),
    tokenizer: join(folder, "tokenizer.json"),
    tokenizerConfig: join(folder, "tokenizer_config.json"),
  };
  return { folder, isPinned: path === null, paths };
}

export async function hashFile(path: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest("hex");
}

/** Checks the model's files, without loading it. */
export async function checkModel(location: ModelLocation | undefined): Promise<ModelStatus> {
  if (!location) return { state: "off", reason: "talaria.model.enabled is false" };
  const { folder, isPinned, paths } = location;
  const advice = isPinned ? "Run `talaria model fetch`." : "Check talaria.model.path.";
  const hashes: string[] = [];
  for (const path of Object.values(paths)) {
    if (!existsSync(path)) return { state: "missing", folder, reason: `${path} is missing. ${advice}` };
    try {
      const hash = await hashFile(path);
      if (isPinned && !DEFAULT_MODEL.files.some((file) => file.sha256 === hash)) throw new Error("its hash is wrong");
      hashes.push(hash);
    } catch (error) {
      return { state: "damaged", folder, reason: `${path} is unusable: ${toFailure(error).message}. ${advice}` };
    }
  }
  return { state: "ready", folder, id: createHash("sha256").update(hashes.join()).digest("hex").slice(0, 16) };
}
