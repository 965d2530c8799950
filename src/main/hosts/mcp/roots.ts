import { realpathSync, statSync } from "node:fs";
import { isAbsolute, relative, resolve, sep } from "node:path";
import { TalariaError } from "../../../common/errors.js";

function contains(root: string, path: string): boolean {
  const below = relative(root, path);
  return below !== ".." && !below.startsWith(`..${sep}`) && !isAbsolute(below);
}

/** The folders that a client may reach. A relative path starts at the first. */
export class Roots {
  readonly folders: [string, ...string[]];

  constructor([first, ...others]: [string, ...string[]]) {
    const real = (folder: string): string => {
      if (statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return realpathSync.native(folder);
      throw new TalariaError("invalid_argument", `${folder} is not a folder`);
    };
    this.folders = [real(first), ...others.map(real)];
  }

  /** The real path, with every link followed, if it lies in a root. */
  find(path: string): string | undefined {
    try {
      const real = realpathSync.native(resolve(this.folders[0], path));
      return this.folders.some((root) => contains(root, real)) ? real : undefined;
    } catch {
      return undefined;
    }
  }

  /** One error serves for missing and for outside, so that a client learns nothing about what is outside. */
  confine(path: string): string {
    const real = this.find(path);
    if (real !== undefined) return real;
    throw new TalariaError(
      "not_found",
      `${path} does not exist within the allowed folders: ${this.folders.join(", ")}`,
    );
  }
}
