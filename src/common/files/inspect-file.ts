import { readSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { TalariaError } from "../errors.js";
import { withRegularFile } from "./regular-file.js";

export interface InspectRequest {
  path: string;
  maxBytes: number;
}

export interface Inspection {
  /** Null where there is no such file. */
  fileSize: number | null;
  folderExists: boolean;
  /** The start of the file. */
  bytes: Uint8Array<ArrayBuffer>;
}

export function inspect({ path, maxBytes }: InspectRequest): Inspection {
  if (!statSync(path, { throwIfNoEntry: false })) {
    const folderExists = statSync(dirname(path), { throwIfNoEntry: false })?.isDirectory() ?? false;
    return { fileSize: null, folderExists, bytes: new Uint8Array() };
  }
  return withRegularFile(path, (file, { size: fileSize }) => {
    // The spare byte shows a file that is longer than it claims, as one under /proc or a growing one is.
    const bytes = new Uint8Array(Math.min(fileSize + 1, maxBytes));
    const count = readSync(file, bytes);
    if (count !== Math.min(fileSize, maxBytes)) throw new TalariaError("declined", `${path} is not of its stated size`);
    return { fileSize, folderExists: true, bytes: bytes.subarray(0, count) };
  });
}
