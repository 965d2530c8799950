import { type Command, InvalidArgumentError } from "commander";
import { OWNER_SCOPE, PROFILE_SCOPE } from "../../../../common/caller.js";
import { systemCode, TalariaError } from "../../../../common/errors.js";
import type { MemoryFilter, Metadata } from "../../../../common/memory.js";
import { within } from "../../../../common/within.js";
import type { MemoryLane } from "../../../lanes/memory/memory-lane.js";
import { countOf, describeMemory } from "../../memory-text.js";
import { addCommand, type OutputOptions, parseCount, print, withEngine } from "../action.js";

/** How long a search waits for the model and for memories that have no vector yet. */
const EMBEDDING_WAIT_MS = 10_000;

interface Options extends OutputOptions {
  scope?: string;
  id?: string;
  meta?: Metadata;
  since?: string;
  until?: string;
  limit?: number;
  offset?: number;
  all?: boolean;
  files?: boolean;
  force?: boolean;
}

function withMemory<Result>(work: (memory: MemoryLane) => Promise<Result>): Promise<Result> {
  return withEngine((engine) => work(engine.lanes.memory));
}

/** `port=80` gives a number and `done=true` a boolean, as in JSON. Anything else is text. */
function collectMetadata(pair: string, earlier: Metadata = {}): Metadata {
  const [, key, text] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
  if (key === undefined || text === undefined) throw new InvalidArgumentError("Expected KEY=VALUE.");
  const isLiteral =
    /^(true|false|null)$/.test(text) || (Number.isFinite(Number(text)) && String(Number(text)) === text);
  return { ...earlier, [key]: isLiteral ? JSON.parse(text) : text };
}

function addFilters(command: Command): Command {
  return command
    .option("--since <time>", "only those saved at or after this ISO 8601 time")
    .option("--until <time>", "only those saved before this time")
    .option("--meta <key=value>", "only those with this metadata; may be repeated", collectMetadata);
}

function filterOf({ since, until, meta }: Options): MemoryFilter {
  return { since, until, metadata: meta };
}

function scopesOf({ scope }: Options): string[] | undefined {
  return scope === undefined ? undefined : [scope];
}

async function add(words: string[], options: Options): Promise<void> {
  const { scope = OWNER_SCOPE, id, meta } = options;
  const saved = await withMemory((memory) => memory.remember({ scope, id, text: words.join(" "), metadata: meta }));
  print(options, saved, () => `Saved as ${saved.id}.`);
}

async function search(words: string[], options: Options): Promise<void> {
  const scopes = options.all ? undefined : (scopesOf(options) ?? [OWNER_SCOPE, PROFILE_SCOPE]);
  const found = await withMemory(async (memory) => {
    const isReady = await within(
      EMBEDDING_WAIT_MS,
      memory.settled(scopes).then(() => true),
    );
    if (!isReady) console.error("Some memories are not embedded yet, and are matched by their words alone.");
    return memory.search({ ...filterOf(options), scopes, prompt: words.join(" "), limit: options.limit });
  });
  const line = (memory: (typeof found)[number]): string => `${memory.score.toFixed(2)} ${describeMemory(memory)}`;
  print(options, found, () => found.map(line).join("\n") || "No memory matches.");
}

async function list(options: Options): Promise<void> {
  const { offset, limit } = options;
  const { memories, total } = await withMemory((memory) =>
    memory.list({ ...filterOf(options), scopes: scopesOf(options), offset, limit }),
  );
  const summary = memories.length < total ? `${memories.length} of ${countOf(total)}` : countOf(total);
  print(options, memories, () => [...memories.map((memory) => describeMemory(memory)), summary].join("\n"));
}

async function forget(ids: string[], options: Options): Promise<void> {
  const gone = await withMemory((memory) => memory.forget({ ids, scopes: scopesOf(options) }));
  print(options, { forgotten: gone.map(({ id }) => id) }, () => `Forgot ${countOf(gone.length)}.`);
}

function countBoth(memories: unknown[], { length }: unknown[]): string {
  return countOf(memories.length) + (length > 0 ? ` and ${length} ${length === 1 ? "rule" : "rules"}` : "");
}

async function exportTo(file: string | undefined, options: Options): Promise<void> {
  const [{ toExport }, { writeFile }] = await Promise.all([import("../export-file.js"), import("node:fs/promises")]);
  const scopes = scopesOf(options);
  const [{ memories }, rules] = await withEngine(({ lanes }) =>
    Promise.all([
      lanes.memory.list({ scopes, storeOnly: !options.files, oldestFirst: true }),
      lanes.rules.list({ scopes }),
    ]),
  );
  const text = toExport(memories, rules);
  if (file === undefined || file === "-") return void process.stdout.write(text);
  await writeFile(file, text, { mode: 0o600, flag: options.force ? "w" : "wx" }).catch((error) => {
    throw systemCode(error) === "EEXIST"
      ? new TalariaError("invalid_argument", `${file} exists. Add --force to replace it`)
      : error;
  });
  print(
    options,
    { exported: memories.length, rules: rules.length, file },
    () => `Exported ${countBoth(memories, rules)} to ${file}.`,
  );
}

async function importFrom(file: string, options: Options): Promise<void> {
  const [{ fromExport, MAX_EXPORT_BYTES }, { createReadStream }] = await Promise.all([
    import("../export-file.js"),
    import("node:fs"),
  ]);
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of file === "-" ? process.stdin : createReadStream(file)) {
    bytes += chunk.length;
    if (bytes > MAX_EXPORT_BYTES)
      throw new TalariaError("too_large", `${file} is over ${MAX_EXPORT_BYTES} bytes. Split it by lines`);
    chunks.push(chunk);
  }
  const { memories, rules } = fromExport(Buffer.concat(chunks), file === "-" ? "The input" : file);
  const result = await withEngine(async ({ lanes }) => {
    const { imported } = await lanes.memory.import(memories);
    for (const rule of rules) await lanes.rules.import(rule);
    return { imported, rules: rules.length };
  });
  print(options, result, () => `Imported ${countBoth(memories, rules)}.`);
}

export function addMemoryCommands(program: Command): void {
  const memory = program.command("memory").description("add, search, list, forget, export and import memories");
  addCommand(memory, "add <text...>", "save a memory in Talaria's store")
    .option("--scope <scope>", `whose it is; "${PROFILE_SCOPE}" shares it with everyone`, OWNER_SCOPE)
    .option("--id <id>", "its id, which replaces any memory with that id")
    .option("--meta <key=value>", "metadata to filter on; may be repeated", collectMetadata)
    .action(add);
  addFilters(addCommand(memory, "search <text...>", "show the memories that are relevant to a message"))
    .option("--scope <scope>", "search this scope, not the owner's and the profile's")
    .option("--all", "search every scope")
    .option("--limit <count>", "the most to show", parseCount, 10)
    .action(search);
  addFilters(addCommand(memory, "list", "list memories, the newest first"))
    .option("--scope <scope>", "only this scope")
    .option("--limit <count>", "the most to show", parseCount)
    .option("--offset <count>", "how many to skip", parseCount)
    .action(list);
  addCommand(memory, "forget <id...>", "delete memories, from MEMORY.md and USER.md too")
    .option("--scope <scope>", "the scope, where several have the id")
    .action(forget);
  addCommand(memory, "export [file]", "write the memories and rules of Talaria's store as JSON Lines")
    .option("--scope <scope>", "only this scope")
    .option("--files", "include the entries of MEMORY.md and USER.md")
    .option("--force", "replace the file if it exists")
    .action(exportTo);
  addCommand(memory, "import <file>", "add the memories and rules of an export; - reads standard input").action(
    importFrom,
  );
}
