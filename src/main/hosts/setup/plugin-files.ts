import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "../../../common/package.js";

export function installPlugin(hermesHome: string, _options: { link: boolean }): void {
  const folder = join(hermesHome, "plugins", "talaria");
  cpSync(join(packageRoot, "src", "hermes"), folder, { recursive: true });
  writeFileSync(join(folder, "engine.json"), JSON.stringify({ node: process.execPath, root: packageRoot }));
}
