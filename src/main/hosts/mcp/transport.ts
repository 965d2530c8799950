import { isUtf8 } from "node:buffer";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { JSONRPCMessage } from "@modelcontextprotocol/sdk/types.js";
import { toBytes } from "../../../common/path-order.js";

/** A text, or its bytes in UTF-8. */
export type Text = string | Uint8Array;

/** One character for each byte of the text in UTF-8. */
function byteString(text: Text): string {
  if (typeof text === "string") return toBytes(text);
  const bytes = Buffer.from(text.buffer, text.byteOffset, text.length);
  return isUtf8(bytes) ? bytes.toString("latin1") : toBytes(bytes.toString());
}

/**
 * The SDK's transport, for tool results whose texts may be bytes. JSON escapes only ASCII, so a page passes through
 * it byte for byte, without being decoded and encoded again.
 */
export class BytesTransport extends StdioServerTransport {
  override async send(message: JSONRPCMessage): Promise<void> {
    if (!("result" in message && Array.isArray(message.result.content))) return super.send(message);
    const id = typeof message.id === "string" ? toBytes(message.id) : message.id;
    const content = message.result.content.map((part: { text: Text }) => ({ ...part, text: byteString(part.text) }));
    process.stdout.write(`${JSON.stringify({ ...message, id, result: { ...message.result, content } })}\n`, "latin1");
  }
}
