import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root, run, runNode } from "./run.mjs";

const windows = process.platform === "win32";
// Set-up talks on stderr, so that `npm start -- ... --json` prints nothing but its result.
const onStderr = { stdio: ["ignore", 2, 2] };

export const venvProgram = (name) => join(root, ".venv", windows ? "Scripts" : "bin", name);

/** Runs `install` unless it last succeeded with the present text of `source`. */
function installOnce(source, stamp, install) {
  const wanted = readFileSync(join(root, source), "utf8");
  const stampPath = join(root, stamp);
  if (existsSync(stampPath) && readFileSync(stampPath, "utf8") === wanted) return;
  install();
  writeFileSync(stampPath, wanted);
}

function buildIsCurrent() {
  const built = statSync(join(root, "dist/main/index.js"), { throwIfNoEntry: false });
  if (!built) return false;
  const sources = readdirSync(join(root, "src"), { recursive: true }).filter((name) => /\.(tsx?|css)$/.test(name));
  return sources.every((name) => statSync(join(root, "src", name)).mtimeMs < built.mtimeMs);
}

export function prepareEngine() {
  installOnce("package-lock.json", "node_modules/.installed-from", () =>
    run("npm", ["ci"], { ...onStderr, shell: windows }),
  );
  if (!buildIsCurrent()) runNode("scripts/build.mjs", [], onStderr);
}

export function prepareHermes() {
  installOnce("requirements-dev.txt", ".venv/.installed-from", () => {
    run(windows ? "python" : "python3", ["-m", "venv", ".venv"], onStderr);
    run(venvProgram("python"), ["-m", "pip", "install", "--quiet", "-r", "requirements-dev.txt"], onStderr);
  });
}
