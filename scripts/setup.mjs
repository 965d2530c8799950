import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root, run, runNode } from "./run.mjs";

const windows = process.platform === "win32";
// Set-up talks on stderr, so that `npm start -- ... --json` prints nothing but its result.
const onStderr = { stdio: ["ignore", 2, 2] };

const venvFor = (release) => (release ? `.venv-${release}` : ".venv");
export const venvProgram = (name, release) => join(root, venvFor(release), windows ? "Scripts" : "bin", name);

/** Runs `install` unless it last succeeded with the present text of `source`. */
function installOnce(source, stamp, install) {
  const wanted = readFileSync(join(root, source), "utf8");
  const stampPath = join(root, stamp);
  if (existsSync(stampPath) && readFileSync(stampPath, "utf8") === wanted) return;
  install(wanted);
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

/** Installs the release of Hermes that requirements-dev.txt pins, or `release` in a venv of its own. */
export function prepareHermes(release) {
  installOnce("requirements-dev.txt", `${venvFor(release)}/.installed-from`, (listed) => {
    const wanted = release ? listed.replace(/(?<=^hermes-agent.*==).*/m, release) : listed;
    run(windows ? "python" : "python3", ["-m", "venv", venvFor(release)], onStderr);
    run(venvProgram("python", release), ["-m", "pip", "install", "--quiet", ...wanted.trim().split(/\s+/)], onStderr);
  });
}
