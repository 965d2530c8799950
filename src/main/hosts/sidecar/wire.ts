import { Builder, ByteBuffer } from "flatbuffers";
import { TalariaError } from "../../../common/errors.js";
import { Frame } from "./generated/frame.js";
import { Kind } from "./generated/kind.js";

export const MAX_FRAME_BYTES = 512 * 1024 * 1024;
const PREFIX_BYTES = 4;
const NO_BYTES = new Uint8Array();

export interface Message {
  id: number;
  kind: Kind;
  method?: string;
  home?: string;
  fields?: unknown;
  body?: Uint8Array;
}

export function encodeFrame({ id, kind, method, home, fields, body = NO_BYTES }: Message): Uint8Array {
  const json = Buffer.from(JSON.stringify(fields ?? null));
  const size = json.length + body.length + 3 * ((method?.length ?? 0) + (home?.length ?? 0)) + 128;
  if (size > MAX_FRAME_BYTES) throw new TalariaError("too_large", `A frame holds at most ${MAX_FRAME_BYTES} bytes`);
  const builder = new Builder(size);
  const bodyAt = builder.createByteVector(body);
  const fieldsAt = builder.createString(json);
  const homeAt = builder.createString(home);
  const methodAt = builder.createString(method);
  Frame.finishSizePrefixedFrameBuffer(
    builder,
    Frame.createFrame(builder, id, kind, methodAt, homeAt, fieldsAt, bodyAt),
  );
  return builder.asUint8Array();
}

function decodeFrame(bytes: Buffer): Message {
  try {
    const frame = Frame.getRootAsFrame(new ByteBuffer(bytes));
    const kind = frame.kind();
    const body = frame.bodyArray() ?? NO_BYTES;
    const start = body.byteOffset - bytes.byteOffset;
    if (body.length > 0 && (start < 0 || start + body.length > bytes.length))
      throw new RangeError("body out of bounds");
    if (!(kind in Kind)) throw new RangeError(`unknown kind ${kind}`);
    const fields: unknown = JSON.parse(frame.fields() ?? "");
    return { id: frame.id(), kind, method: frame.method() ?? "", home: frame.home() ?? "", fields, body };
  } catch (error) {
    throw new TalariaError("invalid_argument", "A frame is malformed", { cause: error });
  }
}

/** Cuts a byte stream into messages. After it throws, the stream cannot be trusted. */
export class FrameReader {
  #chunks: Buffer[] = [];
  #held = 0;
  #wanted = PREFIX_BYTES;

  *push(chunk: Buffer): Generator<Message> {
    this.#chunks.push(chunk);
    this.#held += chunk.length;
    if (this.#held < this.#wanted) return;
    let bytes = this.#chunks.length === 1 ? chunk : Buffer.concat(this.#chunks);
    for (;;) {
      const size = bytes.length < PREFIX_BYTES ? 0 : bytes.readUInt32LE();
      if (size > MAX_FRAME_BYTES) throw new TalariaError("too_large", `A frame claims ${size} bytes`);
      this.#wanted = PREFIX_BYTES + size;
      if (bytes.length < this.#wanted) break;
      yield decodeFrame(bytes.subarray(PREFIX_BYTES, this.#wanted));
      bytes = bytes.subarray(this.#wanted);
    }
    this.#chunks = bytes.length > 0 ? [bytes] : [];
    this.#held = bytes.length;
  }
}
