// Runs the end-to-end tests on another release of Hermes: node scripts/test-release.mjs 0.18.2 [pytest arguments]
import { run } from "./run.mjs";
import { prepareEngine, prepareHermes, venvProgram } from "./setup.mjs";

const [release = "", ...pytestArguments] = process.argv.slice(2);
if (!/^\d[\w.]*$/.test(release)) {
  console.error("Name a release of hermes-agent on PyPI, as in: node scripts/test-release.mjs 0.18.2");
  process.exit(2);
}
prepareEngine();
prepareHermes(release);
run(venvProgram("python", release), ["-m", "pytest", "-q", "-n", "2", "--dist", "loadfile", ...pytestArguments]);
