import { randomUUID } from "node:crypto";
import {
  closeSync,
  constants,
  fchmodSync,
  lstatSync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { TalariaError, toFailure } from "../../common/errors.js";

export interface Replacement {
  path: string;
  bytes: Uint8Array;
  /** Less the umask. A file that exists keeps its own mode. */
  newFileMode: number;
}

export function makeFolder(path: string): void {
  mkdirSync(path, { recursive: true });
}

function fillAndRename(draft: string, { path, bytes, newFileMode }: Replacement): void {
  const old = lstatSync(path, { throwIfNoEntry: false });
  if (old && !(old.isFile() && old.mode & constants.S_IWUSR)) throw new Error(`${path} is not a writable regular file`);
  const file = openSync(draft, "wx", old ? 0o600 : newFileMode);
  try {
    if (old) fchmodSync(file, old.mode & 0o7777);
    writeFileSync(file, bytes);
  } finally {
    closeSync(file);
  }
  renameSync(draft, path);
}

/** Swaps in the new content in one step, and gives the file's size. `declined` means that nothing changed. */
export function replaceContent(replacement: Replacement): number {
  // Not `join`, which would undo a `..` that follows a symbolic link.
  const draft = `${dirname(replacement.path)}/.hermes-tmp.${randomUUID().slice(0, 8)}`;
  try {
    fillAndRename(draft, replacement);
  } catch (error) {
    try {
      rmSync(draft, { force: true });
    } catch {
      // A folder that cannot be entered holds no draft of ours.
    }
    throw new TalariaError("declined", toFailure(error).message);
  }
  return statSync(replacement.path).size;
}
