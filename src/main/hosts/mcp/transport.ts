import { isUtf8 } from "node:buffer";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { JSONRPCMessage } from "@modelcontextprotocol/sdk/types.js";

/** A text, or its bytes in UTF-8. */
export type Text = string | Uint8Array;

/** JSON as it stands, or the bytes of a text that goes between quotes. */
type Piece = string | Uint8Array;

const LONGEST_ESCAPE = "\\u0000".length;
const REUSED_BYTES = 2 * 1024 * 1024;
const QUOTES = 0x22222222;
const BACKSLASHES = 0x5c5c5c5c;
const SPACES = 0x20202020;
const ONES = 0x01010101;
const HIGH_BITS = 0x80808080;

/** What JSON writes for each byte of a text. */
const IN_JSON = Array.from({ length: 256 }, (_, byte) =>
  Buffer.from(JSON.stringify(String.fromCharCode(byte)).slice(1, -1), "latin1"),
);

const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/** Writes `bytes` as the inside of a JSON string, four at a step, and gives where that ends. */
function writeEscaped(bytes: Uint8Array, line: DataView, start: number): number {
  const [text, { length }] = [viewOf(bytes), bytes];
  let end = start;
  for (let at = 0; at < length; ) {
    if (at + 4 <= length) {
      const word = text.getInt32(at, true);
      line.setInt32(end, word, true);
      // The lowest bit that is set marks the first control character, quote or backslash.
      const marks = ((word - SPACES) | ((word ^ QUOTES) - ONES) | ((word ^ BACKSLASHES) - ONES)) & ~word & HIGH_BITS;
      if (marks === 0) {
        at += 4;
        end += 4;
        continue;
      }
      const plain = (31 - Math.clz32(marks & -marks)) >> 3;
      at += plain;
      end += plain;
    }
    const json = IN_JSON[text.getUint8(at++)] as Buffer;
    for (let next = 0; next < json.length; next++) line.setUint8(end++, json[next] as number);
  }
  return end;
}

function piecesOf(text: Text): Piece[] {
  if (typeof text === "string") return [JSON.stringify(text)];
  return isUtf8(text) ? ['"', text, '"'] : piecesOf(Buffer.from(text).toString());
}

/**
 * The SDK's transport, for tool results whose texts may be bytes. A page is escaped straight into the outgoing line:
 * decoding it, `JSON.stringify` and encoding it again take several times as long.
 */
export class BytesTransport extends StdioServerTransport {
  readonly #reused = Buffer.allocUnsafeSlow(REUSED_BYTES);

  override async send(message: JSONRPCMessage): Promise<void> {
    if (!("result" in message && Array.isArray(message.result.content))) return super.send(message);
    const { content, isError } = message.result as { content: { text: Text }[]; isError: boolean };
    const pieces = [
      `{"jsonrpc":"2.0","id":${JSON.stringify(message.id)},"result":{"isError":${isError},"content":[`,
      ...content.flatMap(({ text }, at) => [`${at > 0 ? "," : ""}{"type":"text","text":`, ...piecesOf(text), "}"]),
      "]}}\n",
    ];
    const maxBytes = LONGEST_ESCAPE * pieces.reduce((sum, { length }) => sum + length, 0);
    // A write that is under way still holds the last line.
    const mayReuse = maxBytes <= REUSED_BYTES && process.stdout.writableLength === 0;
    const line = mayReuse ? this.#reused : Buffer.allocUnsafeSlow(maxBytes);
    const view = viewOf(line);
    let end = 0;
    for (const piece of pieces) {
      end = typeof piece === "string" ? end + line.write(piece, end) : writeEscaped(piece, view, end);
    }
    process.stdout.write(line.subarray(0, end));
  }
}
