import { fileURLToPath } from "node:url";
import { type BenchHermes, type HomeOptions, startHermes } from "./hermes.js";

/** Stock Hermes with the changes of direct.py. */
export async function startDirect({ warmShell, ...home }: HomeOptions & { warmShell: boolean }): Promise<BenchHermes> {
  const hermes = await startHermes({ ...home, plugin: false });
  const file = fileURLToPath(new URL("direct.py", import.meta.url));
  const install = "sys.path.append(os.path.dirname(file)); import direct; direct.install(warm_shell=warmShell)";
  await hermes.inside(install, { file, warmShell });
  return hermes;
}
