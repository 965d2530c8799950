import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { Engine } from "../src/main/engine.js";
import { modelFolder } from "../test/support/embedding-model.js";
import { readSet, SETS } from "./memory/data.js";
import { readEmbedded } from "./memory/peers.js";
import { benchQuality } from "./memory/quality.js";
import { benchSpeed } from "./memory/speed.js";
import { benchWire } from "./memory/wire.js";
import { printMachine } from "./support/compare.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { data: { type: "string" }, cache: { type: "string" }, tuning: { type: "boolean" } },
});
const { data, cache } = values;
const path = await modelFolder();
if (data === undefined || path === undefined) {
  console.error("Usage: npm run bench -- memory [quality] [speed] [wire] --data DIR [--cache DIR] [--tuning]");
  console.error("The embedding model is downloaded on the first run.");
  process.exit(2);
}
const wants = (part: string): boolean => positionals.length === 0 || positionals.includes(part);
const scratch = mkdtempSync(join(tmpdir(), "talaria-bench-"));
const home = cache ?? join(scratch, "sets");
const hybrid = new Engine({ home, settings: { model: { path } } });
const keyword = new Engine({ home, settings: { model: { enabled: false } } });
const large = new Engine({ home: join(scratch, "large"), settings: { model: { path } } }, hybrid);

try {
  printMachine();
  const model = await hybrid.context.embedder.load();
  if (!model) throw new Error(`The model in ${path} does not load`);
  const sets = SETS.map((set) => readSet(data, set));
  const notes = sets.flatMap((set) => set.notes);
  if (wants("quality") || wants("speed")) {
    await hybrid.lanes.memory.import(notes);
    await hybrid.settled();
  }
  if (wants("speed")) {
    const scopes = [...new Set(notes.map((note) => note.scope))];
    const real = (await Promise.all(scopes.map((scope) => readEmbedded(hybrid, scope, model)))).flat();
    const prompts = sets.flatMap((set) => set.questions.map(({ prompt }) => prompt));
    // A fixed stride mixes the three sets.
    await benchSpeed(
      large,
      model,
      real,
      prompts.map((_, position) => prompts[(position * 389) % prompts.length] as string),
    );
  }
  if (wants("quality")) await benchQuality({ hybrid, keyword, model }, data, !values.tuning);
  if (wants("wire")) {
    const { notes, questions } = readSet(data, "locomo");
    await benchWire(path, notes, questions);
  }
} finally {
  await Promise.all([large.close(), keyword.close(), hybrid.close()]);
  rmSync(scratch, { recursive: true, force: true });
}
