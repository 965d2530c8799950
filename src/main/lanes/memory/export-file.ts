import { isUtf8 } from "node:buffer";
import { TalariaError, toFailure } from "../../../common/errors.js";
import type { Memory } from "../../../common/memory.js";
import { validate } from "../../../common/validate.js";
import { type MemoryRecord, recordSchema } from "./record.js";

export const MAX_EXPORT_BYTES = 400 * 2 ** 20;

/** JSON Lines, one memory to a line. */
export function toExport(memories: Memory[]): string {
  const line = ({ scope, id, text, savedAt, metadata }: Memory): string =>
    `${JSON.stringify({ scope, id, text, savedAt: new Date(savedAt), metadata })}\n`;
  return memories.map(line).join("");
}

export function fromExport(bytes: Buffer, fileName: string): MemoryRecord[] {
  if (!isUtf8(bytes)) throw new TalariaError("invalid_argument", `${fileName} is not UTF-8 text`);
  const lines = new TextDecoder().decode(bytes).split(/\r\n?|\n/);
  return lines.flatMap((line, position) => {
    try {
      return line.trim() === "" ? [] : [validate(recordSchema, JSON.parse(line))];
    } catch (error) {
      const cause = error instanceof SyntaxError ? "Expected one JSON object on each line" : toFailure(error).message;
      throw new TalariaError("invalid_argument", `${fileName}, line ${position + 1}: ${cause}. Nothing was imported`);
    }
  });
}
