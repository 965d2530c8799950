import { fromVector, toVector } from "../../src/common/rank.js";
import { plus } from "../../src/common/vector-math.js";
import type { Engine } from "../../src/main/engine.js";
import type { Model } from "../../src/main/runtime/embedder.js";
import { selectSerials } from "../../src/main/store/memories.js";
import { saveEncoding } from "../../src/main/store/memory-feed.js";
import { compare, ms, printTable } from "../support/compare.js";
import { cosine, type Embedded, tfIdf } from "./peers.js";

const TARGETS_MS = new Map([
  [10_000, 30],
  [100_000, 60],
]);

/** Embedding this many texts takes half an hour, so each joins two real ones and gets the mean of their vectors. */
function pairs(real: Embedded[], count: number): Embedded[] {
  const directions = real.map(({ vector }) => fromVector(vector));
  return Array.from({ length: count }, (_, position) => {
    const [first, second] = [
      position % real.length,
      (position + 1 + 61 * Math.floor(position / real.length)) % real.length,
    ];
    const vector = toVector(plus(directions[first] as Float32Array, 1, directions[second] as Float32Array));
    return {
      id: String(position),
      text: `${real[first]?.text} ${real[second]?.text}`,
      vector,
      tokenSigns: (real[first] as Embedded).tokenSigns,
    };
  });
}

async function fill(engine: Engine, scope: string, notes: Embedded[], model: Model): Promise<void> {
  await engine.lanes.memory.import(notes.map(({ id, text }) => ({ scope, id, text })));
  await engine.context.store.write((sql) => {
    for (const [position, serial] of selectSerials(sql, { scopes: [scope] }).entries()) {
      saveEncoding(sql, serial, notes[position] as Embedded, model.id);
    }
  });
}

export async function benchSpeed(engine: Engine, model: Model, real: Embedded[], prompts: string[]): Promise<void> {
  if ((await engine.context.embedder.load())?.id !== model.id) throw new Error("The engine would rank by keyword only");
  const rows = [];
  // No prompt is used twice, so every call encodes its own.
  const unused = [...new Set(prompts)];
  const next = () => unused.pop() as string;
  for (const [count, target] of TARGETS_MS) {
    const scope = `large-${count}`;
    const notes = pairs(real, count);
    await fill(engine, scope, notes, model);
    const [byCosine, byTfIdf] = [cosine(notes, model), tfIdf(notes)];
    const { talaria, miniLm, words } = await compare({
      talaria: () => engine.recall({ scope, prompt: next() }),
      miniLm: () => byCosine(next()),
      words: () => byTfIdf(next()),
    });
    const { changed } = await compare(
      {
        async changed(round) {
          await engine.remember({ scope, id: String(round * 499), text: next() });
          await engine.recall({ scope, prompt: next() });
        },
      },
      { rounds: 10 },
    );
    rows.push({
      Memories: count.toLocaleString("en"),
      Target: target,
      Talaria: ms(talaria.medianMs),
      "Talaria p99": ms(talaria.p99Ms),
      MiniLM: ms(miniLm.medianMs),
      "TF-IDF": ms(words.medianMs),
      "Replace, then recall": ms(changed.medianMs),
      "First recall": ms(talaria.coldMs),
    });
  }
  printTable("One recall in ms, prompt encoding included", rows);
}
