import { run, runNode } from "./run.mjs";
import { prepareEngine, prepareHermes, venvProgram } from "./setup.mjs";

prepareEngine();
prepareHermes();
runNode("node_modules/vitest/vitest.mjs", ["run"]);
run(venvProgram("python"), ["-m", "pytest", "-q", "-n", "2", "--dist", "loadfile"]);
