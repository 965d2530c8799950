import { join } from "node:path";
import * as v from "valibot";
import { OWNER_SCOPE } from "../../../common/caller.js";
import { TalariaError, toFailure } from "../../../common/errors.js";
import { validate } from "../../../common/validate.js";
import type { Engine } from "../../engine.js";
import { type MemoryRecord, recordSchema } from "../../lanes/memory/record.js";
import { detectRules } from "../../lanes/rules/detect.js";
import { readConfigText } from "../../settings/config-file.js";
import type { Report } from "./report.js";

// Hermes Improvements keeps these files in Hermes's memories folder. They do not say whose an entry is, so all go
// to the owner, where no other user can see them.
const VECTORS = "memory_vectors.db";
const RULES = "soul_adaptive_rules.json";
const FEEDBACK = "soul_feedback.jsonl";

const PREVIEW_CHARS = 200;
const QUOTE_CHARS = 50;
const GENERIC_ACTION = /^(Reinforce|Avoid) \S+ behavior\b/;

const seconds = v.optional(
  v.pipe(
    v.number(),
    v.transform((time) => Math.round(time * 1000)),
  ),
);
const oldMemory = v.object({
  text: v.optional(v.string()),
  text_preview: v.optional(v.string(), ""),
  metadata: v.nullish(v.record(v.string(), v.unknown()), {}),
  timestamp: seconds,
});
const oldRule = v.object({
  action: v.string(),
  learned_from: v.optional(v.array(v.string()), []),
  created_at: seconds,
});
const oldFeedback = v.object({ text: v.string(), timestamp: seconds });

const textOf = (path: string): string => readConfigText(path).trim();

function entriesIn(path: string): [string, unknown][] {
  return Object.entries(validate(v.record(v.string(), v.unknown()), JSON.parse(textOf(path) || "{}")));
}

function leave(reason: string): never {
  throw new TalariaError("invalid_argument", reason);
}

/** Adds the entry to `records`, unless Hermes has it. */
function carryMemory(records: MemoryRecord[], key: string, entry: unknown, inHermesFiles: string): string {
  const { text: whole, text_preview: preview, metadata, timestamp } = validate(oldMemory, entry);
  const text = (whole ?? preview).trim();
  if (inHermesFiles.includes(text)) return "already in Hermes's memory files, which Talaria follows";
  const origins = [key.split(":")[0], metadata.target, metadata.source].map(String);
  if (origins.some((origin) => /^(memory|user)(\.md)?$/i.test(origin)))
    leave("it has been removed from Hermes's memory files");
  const flat = Object.entries(metadata).map(([name, value]) => [
    name,
    value instanceof Object ? JSON.stringify(value) : value,
  ]);
  const id = `improvements:${key}`;
  const record = { scope: OWNER_SCOPE, id, text, metadata: Object.fromEntries(flat), savedAt: timestamp };
  records.push(validate(recordSchema, record));
  const cut = whole === undefined && preview.length >= PREVIEW_CHARS;
  return cut ? `a memory, of which Improvements kept only the first ${PREVIEW_CHARS} characters` : "a memory";
}

async function addRules(engine: Engine, texts: string[], createdAt: number | undefined): Promise<string> {
  if (texts.length === 0) leave("it states no standing preference");
  for (const text of texts) await engine.lanes.rules.add({ scope: OWNER_SCOPE, text, source: "imported", createdAt });
  return texts.map((text) => `the rule "${text}"`).join(", ");
}

export async function carryStores(engine: Engine, hermesHome: string, report: Report): Promise<void> {
  const path = (name: string): string => join(hermesHome, "memories", name);
  const attempt = async (from: string, work: () => Promise<string | undefined>): Promise<void> => {
    try {
      const to = await work();
      if (to) report.carried.push({ from, to });
    } catch (error) {
      report.left.push({ from, reason: toFailure(error).message });
    }
  };
  const each = (
    file: string,
    read: () => [string, unknown][],
    carry: (key: string, entry: unknown) => Promise<string>,
  ) =>
    attempt(file, async () => {
      for (const [key, entry] of read()) await attempt(`${file}: ${key}`, () => carry(key, entry));
      return undefined;
    });

  // The memories are saved together, so none counts as carried until then.
  const records: MemoryRecord[] = [];
  const carriedBefore = report.carried.length;
  let inHermesFiles: string | undefined;
  await each(
    VECTORS,
    () => entriesIn(path(VECTORS)),
    async (key, entry) => {
      inHermesFiles ??= `${textOf(path("MEMORY.md"))}\n${textOf(path("USER.md"))}`.replaceAll("\r\n", "\n");
      return carryMemory(records, key, entry, inHermesFiles);
    },
  );
  try {
    if (records.length > 0) engine.context.config.requireOn("memory");
    await engine.lanes.memory.import(records);
  } catch (error) {
    report.carried.length = carriedBefore;
    report.left.push({ from: VECTORS, reason: toFailure(error).message });
  }
  await each(
    RULES,
    () => entriesIn(path(RULES)),
    (_, entry) => {
      const { action, learned_from: quotes, created_at: createdAt } = validate(oldRule, entry);
      // Its own wording names only a category. A long quote is cut there, and is whole in the feedback log.
      const stated = quotes.filter((quote) => quote.length < QUOTE_CHARS).flatMap((quote) => detectRules(quote));
      return addRules(engine, GENERIC_ACTION.test(action) ? stated : [action], createdAt);
    },
  );
  const feedbackLines = (): [string, unknown][] =>
    textOf(path(FEEDBACK))
      .split("\n")
      .flatMap((line, index) => (line.trim() ? [[`entry ${index + 1}`, line]] : []));
  await each(FEEDBACK, feedbackLines, (_, line) => {
    const { text, timestamp } = validate(oldFeedback, JSON.parse(String(line)));
    return addRules(engine, detectRules(text), timestamp);
  });
}
