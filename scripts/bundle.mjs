// Node takes about half a millisecond to load a module, and a command needs 200 of them. So what starts a process or
// a worker is bundled, from tsc's output. The library's own files stay as they are.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { root } from "./run.mjs";

const INLINED = ["commander", "diff", "fastest-levenshtein", "flatbuffers", "stemmer", "unbash", "valibot", "yaml"];

const { dependencies, optionalDependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const shared = {
  absWorkingDir: root,
  bundle: true,
  platform: "node",
  target: "node20",
  external: Object.keys({ ...dependencies, ...optionalDependencies }).filter((name) => !INLINED.includes(name)),
};

function licenceOf(name) {
  const folder = join(root, "node_modules", name);
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  return `${name}\n\n${readFileSync(join(folder, file), "utf8")}`;
}

// src/common/package.ts finds the package's root two folders up, so every bundle that holds it lies that deep.
export function bundle() {
  buildSync({
    ...shared,
    entryPoints: ["dist/main/hosts/cli/main.js", "dist/main/hosts/sidecar/main.js"],
    outbase: "dist",
    outdir: "dist",
    allowOverwrite: true,
    format: "esm",
    splitting: true,
    chunkNames: "bundles/[name]-[hash]",
    // For the CommonJS packages among those inlined.
    banner: { js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);' },
  });
  // CommonJS, since Piscina requires its worker file, and Node aborts if a thread is ended while it requires an ES module.
  buildSync({
    ...shared,
    entryPoints: { "pool-worker": "dist/workers/pool-worker.js", yaml: "yaml" },
    outdir: "dist/bundles",
    outExtension: { ".js": ".cjs" },
    format: "cjs",
    define: { "import.meta.url": "ownUrl" },
    banner: { js: '"use strict"; const ownUrl = require("node:url").pathToFileURL(__filename).href;' },
  });
  writeFileSync(join(root, "dist/bundles/LICENSES.txt"), INLINED.map(licenceOf).join("\n\n"));
}
