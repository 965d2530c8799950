import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { packageRoot } from "../src/common/package.js";
import { rankingEngine } from "./ranking/engine.js";
import { fitWeights } from "./ranking/fit.js";
import { hermesSet, publicSets, talkSet } from "./ranking/sets.js";

const { values } = parseArgs({ options: { data: { type: "string" }, write: { type: "boolean" } } });
if (values.data === undefined) throw new Error("Fitting needs the public sets: pass --data DIR");

const hermes = await hermesSet();
const sets = [...publicSets(values.data), hermes, talkSet(hermes.tools)];
const engine = await rankingEngine();
const weights = {
  keyword: await fitWeights(engine, sets, "keyword"),
  hybrid: await fitWeights(engine, sets, "hybrid"),
};
await engine.close();

const source = `// Fitted by \`npm run bench -- ranking-weights --data DIR --write\`. The signals are in tool-signals.ts.
export const TOOL_WEIGHTS = ${JSON.stringify(weights, null, 2)};
`;
if (values.write) writeFileSync(join(packageRoot, "src/workers/rank/tool-weights.ts"), source);
else console.log(source);
