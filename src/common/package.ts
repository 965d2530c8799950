import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const packageRoot: string = fileURLToPath(new URL("../..", import.meta.url));

/** A compiled file. Threads and processes start from these, also when the caller runs from source. */
export function builtFile(path: string): string {
  return join(packageRoot, "dist", path);
}

export function packageVersion(): string {
  return JSON.parse(readFileSync(join(packageRoot, "package.json"), "utf8")).version;
}
