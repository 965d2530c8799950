import { isUtf8 } from "node:buffer";
import * as v from "valibot";
import { TalariaError, toFailure } from "../../../common/errors.js";
import type { Rule } from "../../../common/guidance.js";
import type { Memory } from "../../../common/memory.js";
import { validate } from "../../../common/validate.js";
import { type MemoryRecord, recordSchema, time } from "../../lanes/memory/record.js";
import { type RuleRecord, ruleSchema } from "../../lanes/rules/rules-lane.js";

export const MAX_EXPORT_BYTES = 400 * 2 ** 20;

const { scope, text, source, platform } = ruleSchema.entries;
const ruleLine = v.object({ scope, rule: text, source, platform, savedAt: v.optional(time) });

/** JSON Lines, one memory or rule to a line. */
export function toExport(memories: Memory[], rules: Rule[]): string {
  const lines = [
    ...memories.map(({ scope, id, text, savedAt, metadata }) => ({
      scope,
      id,
      text,
      savedAt: new Date(savedAt),
      metadata,
    })),
    ...rules.map(({ scope, text, source, platform, createdAt }) => ({
      scope,
      rule: text,
      source,
      platform,
      savedAt: new Date(createdAt),
    })),
  ];
  return lines.map((line) => `${JSON.stringify(line)}\n`).join("");
}

function toRule(item: unknown): RuleRecord {
  const { rule, savedAt, ...rest } = validate(ruleLine, item);
  return validate(ruleSchema, { ...rest, text: rule, createdAt: savedAt });
}

export function fromExport(bytes: Buffer, fileName: string): { memories: MemoryRecord[]; rules: RuleRecord[] } {
  if (!isUtf8(bytes)) throw new TalariaError("invalid_argument", `${fileName} is not UTF-8 text`);
  const memories: MemoryRecord[] = [];
  const rules: RuleRecord[] = [];
  const lines = new TextDecoder().decode(bytes).split(/\r\n?|\n/);
  for (const [position, line] of lines.entries()) {
    if (line.trim() === "") continue;
    try {
      const item: unknown = JSON.parse(line);
      if ("rule" in Object(item)) rules.push(toRule(item));
      else memories.push(validate(recordSchema, item));
    } catch (error) {
      const cause = error instanceof SyntaxError ? "Expected one JSON object on each line" : toFailure(error).message;
      throw new TalariaError("invalid_argument", `${fileName}, line ${position + 1}: ${cause}. Nothing was imported`);
    }
  }
  return { memories, rules };
}
