import { randomUUID } from "node:crypto";
import { createWriteStream, existsSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { TalariaError, toFailure } from "../../common/errors.js";
import { environment } from "../config.js";
import { DEFAULT_MODEL, defaultModelFolder, hashFile, type ModelFile, type PinnedModel } from "./model-files.js";

const SILENCE_LIMIT_MS = 120_000;

export interface FetchOptions {
  folder?: string;
  /** The hub's address. The default is `HF_ENDPOINT`, or else Hugging Face. */
  endpoint?: string;
  model?: PinnedModel;
  onProgress?(doneBytes: number, totalBytes: number): void;
}

export interface FetchedModel {
  repository: string;
  folder: string;
  /** 0 if the model was there already. */
  downloadedBytes: number;
}

/** The target appears only when it is whole and right, so a kill or a second download at once does no harm. */
async function download(url: string, file: ModelFile, target: string, onBytes: (count: number) => void): Promise<void> {
  const partial = `${target}.${randomUUID()}.part`;
  const stalled = new AbortController();
  const timer = setTimeout(() => stalled.abort(new Error("the server stopped sending")), SILENCE_LIMIT_MS);
  async function* counted(chunks: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
    let received = 0;
    for await (const chunk of chunks) {
      received += chunk.length;
      if (received > file.bytes) throw new Error("it is larger than the pinned file");
      timer.refresh();
      onBytes(chunk.length);
      yield chunk;
    }
  }
  await mkdir(dirname(target), { recursive: true });
  try {
    const response = await fetch(url, { signal: stalled.signal });
    if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);
    await pipeline(counted(response.body), createWriteStream(partial));
    if ((await hashFile(partial)) !== file.sha256) throw new Error("it does not match the pinned hash");
    await rename(partial, target);
  } catch (error) {
    const { message } = toFailure((error as Error).cause ?? error);
    throw new TalariaError("unavailable", `Could not download ${url}: ${message}`, { cause: error });
  } finally {
    clearTimeout(timer);
    stalled.abort();
    await rm(partial, { force: true });
  }
}

/** Downloads whichever of the model's files are missing or damaged. */
export async function fetchModel(options: FetchOptions = {}): Promise<FetchedModel> {
  const { folder = defaultModelFolder(), model = DEFAULT_MODEL, onProgress } = options;
  const endpoint = (options.endpoint ?? (environment.HF_ENDPOINT || "https://huggingface.co")).replace(/\/$/, "");
  const wanted: ModelFile[] = [];
  for (const file of model.files) {
    const target = join(folder, file.path);
    if (!existsSync(target) || (await hashFile(target)) !== file.sha256) wanted.push(file);
  }
  const totalBytes = wanted.reduce((sum, file) => sum + file.bytes, 0);
  let downloadedBytes = 0;
  for (const file of wanted) {
    const url = `${endpoint}/${model.repository}/resolve/${model.revision}/${file.path}`;
    await download(url, file, join(folder, file.path), (count) => {
      downloadedBytes += count;
      onProgress?.(downloadedBytes, totalBytes);
    });
  }
  return { repository: model.repository, folder, downloadedBytes };
}
