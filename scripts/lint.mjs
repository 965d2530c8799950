import { run, runNode } from "./run.mjs";
import { prepareEngine, prepareHermes, venvProgram } from "./setup.mjs";

prepareEngine();
prepareHermes();
runNode("node_modules/@biomejs/biome/bin/biome", ["ci", "--colors=off", "--error-on-warnings"]);
runNode("node_modules/typescript/bin/tsc", ["--noEmit"]);
runNode("node_modules/typescript/bin/tsc", ["--project", "src/dashboard"]);
runNode("node_modules/dependency-cruiser/bin/dependency-cruise.mjs", ["src/**/*.ts", "dist/main/**/*.js"]);
run(venvProgram("ruff"), ["check"]);
run(venvProgram("ruff"), ["format", "--check"]);
run(venvProgram("mypy"), []);
