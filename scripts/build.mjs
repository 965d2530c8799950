import { chmodSync, rmSync } from "node:fs";
import { join } from "node:path";
import { root, runNode } from "./run.mjs";

rmSync(join(root, "dist"), { recursive: true, force: true });
runNode("node_modules/typescript/bin/tsc");
chmodSync(join(root, "dist/main/hosts/cli/main.js"), 0o755);
