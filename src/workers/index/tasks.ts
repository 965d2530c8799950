import { statSync } from "node:fs";

export function modifiedTimes(paths: string[]): number[] {
  return paths.map((path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);
}
