import { createHash } from "node:crypto";
import * as v from "valibot";
import type { Memory, MemorySource, Metadata } from "../../../common/memory.js";

const MAX_TEXT_CHARS = 100_000;
const MAX_NAME_CHARS = 512;
const MAX_METADATA_CHARS = 16_000;

export const name = v.pipe(v.string(), v.nonEmpty("Must not be empty"), v.maxLength(MAX_NAME_CHARS));

const ISO_TIME = /^(\d{4}-\d\d-\d\d)([T ][\d:.]+(Z|[+-]\d\d:?\d\d)?)?$/;

/** Other spellings of a date are ambiguous, and `Date` would move 30 February into March. */
function parseIsoTime(text: string): number {
  const day = ISO_TIME.exec(text)?.[1];
  return day && new Date(day).toJSON()?.startsWith(day) ? Date.parse(text) : Number.NaN;
}

export const time = v.pipe(
  v.union([v.number(), v.date(), v.string()]),
  v.transform((value) => new Date(typeof value === "string" ? parseIsoTime(value) : value).getTime()),
  v.finite("Expected an ISO 8601 time, such as 2026-05-31 or 2026-05-31T09:00:00Z"),
);

function isMetadata(value: unknown): boolean {
  const isPlain = (item: unknown): boolean =>
    item === null || typeof item === "string" || typeof item === "boolean" || Number.isFinite(item);
  return typeof value === "object" && value !== null && !Array.isArray(value) && Object.values(value).every(isPlain);
}

export const metadata = v.pipe(
  v.custom<Metadata>(isMetadata, "Expected an object of texts, numbers, booleans and nulls"),
  v.check((value) => JSON.stringify(value).length <= MAX_METADATA_CHARS, `Over ${MAX_METADATA_CHARS} characters`),
);

export const recordSchema = v.object({
  scope: name,
  text: v.pipe(
    v.string(),
    v.maxLength(MAX_TEXT_CHARS, `Over ${MAX_TEXT_CHARS} characters`),
    v.regex(/\S/, "Must not be empty"),
  ),
  id: v.optional(name),
  metadata: v.optional(metadata),
  savedAt: v.optional(time),
});

export type MemoryRecord = v.InferOutput<typeof recordSchema>;

function digest(length: number, ...parts: string[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, length);
}

/** A memory's default id comes from its text, so saving a text twice keeps it once. */
export function toMemory(record: MemoryRecord, source: MemorySource = "store"): Memory {
  const { scope, text, id = digest(12, source, scope, text), metadata = {}, savedAt = Date.now() } = record;
  return { key: `memory:${digest(24, scope, text)}`, scope, id, text, source, savedAt, metadata };
}
