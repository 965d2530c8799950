import { runNode } from "./run.mjs";
import { prepareEngine } from "./setup.mjs";

prepareEngine();
const args = process.argv.slice(2);
runNode("dist/main/hosts/cli/main.js", args.length > 0 ? args : ["bench"], { cwd: process.env.INIT_CWD });
