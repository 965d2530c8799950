import { systemCode, TalariaError } from "../../common/errors.js";

export function damaged(path: string, finding: string): TalariaError {
  const advice = "It is left as it is. Restore a copy, or move it away with its -wal and -shm files to start afresh";
  return new TalariaError("store_damaged", `The store ${path} is damaged (${finding}). ${advice}`);
}

/** What SQLite or the system said about the file, as an error with a stable code. Other errors pass unchanged. */
export function toStoreError(error: unknown, path: string): unknown {
  if (!(error instanceof Error) || error instanceof TalariaError) return error;
  const code = systemCode(error) ?? "";
  if (/^SQLITE_(BUSY|LOCKED|PROTOCOL)/.test(code)) {
    return new TalariaError("store_locked", `The store ${path} is locked by another process`);
  }
  if (/^SQLITE_(CORRUPT|NOTADB)/.test(code)) return damaged(path, error.message);
  if (/^SQLITE_(READONLY|FULL|IOERR|CANTOPEN|PERM)/.test(code)) return unwritable(path, error);
  return error;
}

export function unwritable(path: string, cause: Error): TalariaError {
  return new TalariaError("store_unwritable", `The store ${path} cannot be written: ${cause.message}`, { cause });
}
