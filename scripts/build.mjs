import { chmodSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import compileWat from "watr/compile";
import { bundle } from "./bundle.mjs";
import { root, runNode } from "./run.mjs";

rmSync(join(root, "dist"), { recursive: true, force: true });
runNode("node_modules/typescript/bin/tsc");
bundle();
chmodSync(join(root, "dist/main/hosts/cli/main.js"), 0o755);

const kernel = readFileSync(join(root, "src/workers/rank/cosines.wat"), "utf8");
writeFileSync(join(root, "dist/workers/rank/cosines.wasm"), compileWat(kernel));

// The page runs on the React that Hermes's dashboard has loaded.
const hostReact = "window.__HERMES_PLUGIN_SDK__.React";
buildSync({
  entryPoints: [join(root, "src/dashboard/index.tsx")],
  outdir: join(root, "dist/dashboard"),
  bundle: true,
  minify: true,
  target: "es2022",
  tsconfigRaw: {},
  jsxFactory: `${hostReact}.createElement`,
  jsxFragment: `${hostReact}.Fragment`,
});
