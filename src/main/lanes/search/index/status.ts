import { randomUUID } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { systemCode } from "../../../../common/errors.js";
import { replaceFile } from "../../../runtime/replace-file.js";

export interface FolderStatus {
  path: string;
  /** A `waiting` folder has changed, and is listed again when it is next searched. */
  state: "ready" | "building" | "waiting" | "refused";
  reason?: string;
  files: number;
  bytes: number;
  buildMs: number;
  watched: boolean;
  /** How many searches the index has answered. */
  searches: number;
}

export interface IndexStatus {
  pid: number;
  bytes: number;
  folders: FolderStatus[];
}

const FILE_NAME = /^(\d+)-[\w-]+\.json$/;

function folderIn(home: string): string {
  return join(home, "index");
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return systemCode(error) === "EPERM";
  }
}

/** Shows one engine's index to other processes. */
export class StatusFile {
  readonly #path: string;

  constructor(private readonly home: string) {
    this.#path = join(folderIn(home), `${process.pid}-${randomUUID()}.json`);
  }

  write(status: IndexStatus): void {
    try {
      // Reading clears away the files of engines that were killed.
      if (!existsSync(this.#path)) readIndexStatuses(this.home);
      if (status.folders.length > 0) replaceFile(this.#path, JSON.stringify(status));
      else rmSync(this.#path, { force: true });
    } catch {
      // A full or read-only disk must not stop a search.
    }
  }
}

/** What each running engine with the state folder `home` had indexed when it last built or dropped something. */
export function readIndexStatuses(home: string): IndexStatus[] {
  const folder = folderIn(home);
  return (existsSync(folder) ? readdirSync(folder) : []).flatMap((name) => {
    const pid = Number(FILE_NAME.exec(name)?.[1]);
    try {
      if (pid && isRunning(pid)) return [JSON.parse(readFileSync(join(folder, name), "utf8")) as IndexStatus];
      if (pid) rmSync(join(folder, name));
    } catch {
      // Its engine has just closed.
    }
    return [];
  });
}
