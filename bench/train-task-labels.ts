// Fits the task label's weights: npx tsx bench/train-task-labels.ts
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { TASK_SIZES } from "../src/common/guidance.js";
import { packageRoot } from "../src/common/package.js";
import { fromVector } from "../src/common/rank.js";
import { createEngine } from "../src/main/index.js";
import { type Head, scoresOf, suitsTheModel } from "../src/main/lanes/task/classify.js";
import { featuresOf } from "../src/main/lanes/task/features.js";
import { modelFolder } from "../test/support/embedding-model.js";
import { labelled } from "./support/labelled.js";

const EPOCHS = 30;
const FOLDS = 5;
// An embedding's components are small beside a feature's 1, so they learn this much faster.
const COMPONENT_RATE = 9;

// People wrap requests in talk that does not change their size. Without it the classifier would learn length.
const CHATTER = [
  "Hi there! _",
  "Hello, I hope you are well. _ Thanks a lot!",
  "I've been at this since the morning, and my colleague is away until next week. _",
  "_ It's for a meeting on Thursday, with people from the other office.",
  "Thanks, that was helpful. _",
  "So, I was talking to a friend yesterday, and it got me thinking. _ No rush, I'm just curious.",
  "_ My account number is 55810, and the name on it is the same as before.",
  "I'm fairly new to all of this, so bear with me. Things have been hectic, and I keep losing track. _",
];

interface Example {
  size: number;
  fold: number;
  isWrapped: boolean;
  features: string[];
  embedding: Float32Array | undefined;
}

/** Softmax regression by gradient descent, with weight decay. */
function fit(examples: Example[], width: number): Head {
  const zeros = () => TASK_SIZES.map(() => 0);
  const head: Head = { features: {}, components: Array.from({ length: width }, zeros) };
  for (const name of examples.flatMap((example) => example.features)) head.features[name] ??= zeros();
  const shuffled = examples
    .map((example, position) => ({ example, key: Math.sin(position * 1e3) }))
    .sort((a, b) => a.key - b.key);
  for (let epoch = 0; epoch < EPOCHS; epoch++) {
    const rate = 0.06 / (1 + epoch / 4);
    for (const { example } of shuffled) {
      const odds = scoresOf(head, example.features, example.embedding).map(Math.exp);
      const total = odds.reduce((a, b) => a + b);
      const errors = odds.map((odd, size) => Number(size === example.size) - odd / total);
      const step = (row: number[] | undefined, value: number) => {
        for (const [size, error] of errors.entries()) if (row) row[size] = (row[size] ?? 0) + rate * error * value;
      };
      for (const name of example.features) step(head.features[name], 1);
      for (const [position, row] of head.components.entries())
        step(row, COMPONENT_RATE * (example.embedding?.[position] ?? 0));
    }
    for (const row of [...Object.values(head.features), ...head.components]) {
      for (const [size, weight] of row.entries()) row[size] = weight * (1 - rate);
    }
  }
  return head;
}

function crossValidate(examples: Example[], width: number): string {
  const hits = Array.from({ length: FOLDS }, (_, fold) => {
    const head = fit(
      examples.filter((example) => example.fold !== fold),
      width,
    );
    return examples
      .filter((example) => example.fold === fold && !example.isWrapped)
      .map(({ features, embedding, size }) => {
        const scores = scoresOf(head, features, embedding);
        return scores[size] === Math.max(...scores);
      });
  }).flat();
  return `${hits.filter(Boolean).length}/${hits.length}`;
}

const home = mkdtempSync(join(tmpdir(), "talaria-train-"));
const engine = await createEngine({ home, settings: { model: { path: await modelFolder() } } });
const model = await engine.context.embedder.load();
if (!model) throw new Error("The embedding model could not be fetched");

const examples: Example[] = [];
for (const [position, row] of labelled("task-labels.jsonl", "tuning", "extra").entries()) {
  if (row.previousReply) continue;
  const wraps = row.language === "en" && row.label !== "trivial";
  const wrapped = wraps
    ? [CHATTER[position % CHATTER.length]?.replace("_", () => row.prompt.replace(/\w$/, "$&.")) ?? ""]
    : [];
  for (const text of [row.prompt, ...wrapped]) {
    examples.push({
      size: (TASK_SIZES as readonly string[]).indexOf(row.label),
      fold: position % FOLDS,
      isWrapped: text !== row.prompt,
      features: featuresOf(text),
      embedding: suitsTheModel(text) ? fromVector(await model.embedQuery(text)) : undefined,
    });
  }
}
await engine.close();
rmSync(home, { recursive: true });

const embedded = examples.filter((example) => example.embedding);
const width = embedded[0]?.embedding?.length ?? 0;
console.log(
  `Cross-validated: ${crossValidate(examples, 0)} by keyword, ${crossValidate(embedded, width)} with the model`,
);
const source = (head: Head) =>
  JSON.stringify(head, (_, value) => (typeof value === "number" ? Number(value.toFixed(2)) : value));
writeFileSync(
  join(packageRoot, "src/main/lanes/task/generated/weights.ts"),
  `// Written by bench/train-task-labels.ts.
import type { Head } from "../classify.js";

export const modelId = "${model.id}";
export const byKeyword: Head = ${source(fit(examples, 0))};
export const withModel: Head = ${source(fit(embedded, width))};
`,
);
