import { realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { systemCode, TalariaError } from "../../../common/errors.js";

function contains(root: string, path: string): boolean {
  const below = relative(root, path);
  return below !== ".." && !below.startsWith(`..${sep}`) && !isAbsolute(below);
}

/** Follows every link. The end of the path may be missing, since an earlier call of a batch can make it. */
function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (systemCode(error) !== "ENOENT" || dirname(path) === path) throw error;
    return join(realPath(dirname(path)), basename(path));
  }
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

  /** The real path, if it lies in a root. */
  find(path: string): string | undefined {
    try {
      const real = realPath(resolve(this.folders[0], path));
      return this.folders.some((root) => contains(root, real)) ? real : undefined;
    } catch {
      return undefined;
    }
  }

  confine(path: string): string {
    const real = this.find(path);
    if (real !== undefined) return real;
    throw new TalariaError(
      "permission_denied",
      `${path} is not within the allowed folders: ${this.folders.join(", ")}`,
    );
  }
}
