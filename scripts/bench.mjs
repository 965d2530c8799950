import { readdirSync } from "node:fs";
import { join } from "node:path";
import { root, runNode } from "./run.mjs";
import { prepareEngine, prepareHermes } from "./setup.mjs";

const suites = readdirSync(join(root, "bench")).flatMap((file) => /^(.+)\.bench\.ts$/.exec(file)?.[1] ?? []);
const [suite = "tools", ...args] = process.argv.slice(2);
if (!suites.includes(suite)) {
  console.error(`There is no benchmark "${suite}". Choose from: ${suites.join(", ")}.`);
  process.exit(2);
}
prepareEngine();
prepareHermes();
runNode("node_modules/tsx/dist/cli.mjs", [`bench/${suite}.bench.ts`, ...args]);
