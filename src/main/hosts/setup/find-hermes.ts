import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { packageRoot } from "../../../common/package.js";
import { environment } from "../../config.js";

const WINDOWS = process.platform === "win32";
const PYTHON = WINDOWS ? "python.exe" : "python";
const MAX_LAUNCHER_BYTES = 16_384;

/** Hermes's launcher is a link into its virtual environment, a Python script, or a shell script that names one. */
function pythonsBehind(launcher: string): string[] {
  if (!existsSync(launcher) || !statSync(launcher).isFile()) return [];
  const text = statSync(launcher).size < MAX_LAUNCHER_BYTES ? readFileSync(launcher, "utf8") : "";
  const named = [...text.matchAll(/(\/[^"'\n]*\/bin)\/(hermes|python)/g)].map((match) => join(match[1] ?? "", PYTHON));
  const interpreter = /^#!(\/\S*python[\d.]*)\s/.exec(text)?.[1];
  return [...(interpreter ? [interpreter] : []), ...named, join(dirname(realpathSync(launcher)), PYTHON)];
}

/** The Python that Hermes runs on, if one can be found. */
export function findHermesPython(hermesHome: string): string | undefined {
  if (environment.TALARIA_HERMES_PYTHON) return environment.TALARIA_HERMES_PYTHON;
  const launchers = (environment.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, WINDOWS ? "hermes.exe" : "hermes"));
  const checkouts = [hermesHome, join(homedir(), ".hermes")].map((home) => join(home, "hermes-agent"));
  const venvs = [...checkouts, packageRoot].flatMap((folder) => [join(folder, "venv"), join(folder, ".venv")]);
  const candidates = [
    ...launchers.flatMap(pythonsBehind),
    ...venvs.map((venv) => join(venv, WINDOWS ? "Scripts" : "bin", PYTHON)),
  ];
  return candidates.find((python) => existsSync(python));
}
