import { readFile } from "node:fs/promises";
import { Tokenizer } from "@huggingface/tokenizers";
import { type InferenceSession, Tensor } from "onnxruntime-web";
import { type Encoding, signRowBytes, toVector } from "../../common/rank.js";
import { STOP_WORDS } from "../rank/stop-words.js";
import { openSession } from "./session.js";

/** Bounds the tokenizer's work. Even without its filler, a text this long has more tokens than fit. */
const READ_CHARACTERS_PER_TOKEN = 16;

export interface ModelPaths {
  weights: string;
  tokenizer: string;
  tokenizerConfig: string;
}

async function readJson(path: string): Promise<object> {
  return JSON.parse(new TextDecoder().decode(await readFile(path)));
}

/** Each word once, without stop words, numbers and punctuation. */
function contentWords(text: string): string {
  const words = new Set(text.match(/[\p{L}\p{M}]+/gu));
  return [...words].filter((word) => !STOP_WORDS.has(word.toLowerCase())).join(" ");
}

const MAX_SIGNED_TOKENS = 44;

/** The first and last tokens only mark the text's ends. */
function tokenSigns(output: Float32Array, width: number, rowBytes: number): Uint8Array {
  const components = output.subarray(width, -width).subarray(0, MAX_SIGNED_TOKENS * width);
  const signs = new Uint8Array((components.length / width) * rowBytes);
  for (let position = 0; position < components.length; position++) {
    const bit = Math.floor(position / width) * rowBytes * 8 + (position % width);
    if ((components[position] as number) > 0) (signs[bit >> 3] as number) |= 1 << (bit & 7);
  }
  return signs;
}

/** A sentence model in ONNX form, with mean pooling. */
export class Encoder {
  private constructor(
    private readonly tokenizer: Tokenizer,
    private readonly session: InferenceSession,
  ) {}

  static async load(paths: ModelPaths): Promise<Encoder> {
    const tokenizer = new Tokenizer(await readJson(paths.tokenizer), await readJson(paths.tokenizerConfig));
    return new Encoder(tokenizer, await openSession(paths.weights));
  }

  /** Texts are never batched: a quantized model's output would depend on the other texts in the batch. */
  async encode(text: string, maxTokens: number): Promise<Encoding> {
    const ids = this.#tokenIds(text.slice(0, maxTokens * READ_CHARACTERS_PER_TOKEN), maxTokens);
    const inputs: Record<string, BigInt64Array> = {
      input_ids: BigInt64Array.from(ids, BigInt),
      attention_mask: new BigInt64Array(ids.length).fill(1n),
      token_type_ids: new BigInt64Array(ids.length),
    };
    const { inputNames, outputNames } = this.session;
    const feeds = inputNames.map((name) => [name, new Tensor("int64", inputs[name] ?? [], [1, ids.length])]);
    const { data, dims } = (await this.session.run(Object.fromEntries(feeds)))[outputNames[0] as string] as Tensor;
    const sums = new Float32Array(dims.at(-1) as number);
    for (let position = 0; position < data.length; position++) {
      (sums[position % sums.length] as number) += data[position] as number;
    }
    const vector = toVector(sums);
    return { vector, tokenSigns: tokenSigns(data as Float32Array, sums.length, signRowBytes(vector)) };
  }

  /** A text that is too long loses its filler first, and only then its end. */
  #tokenIds(text: string, maxTokens: number): number[] {
    let { ids } = this.tokenizer.encode(text);
    if (ids.length > maxTokens) ids = this.tokenizer.encode(contentWords(text)).ids;
    // The last token marks the end, and stays.
    return ids.toSpliced(maxTokens - 1, ids.length - maxTokens);
  }
}
