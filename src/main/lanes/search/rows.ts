import { byKey, fromBytes, pathKey } from "../../../common/path-order.js";
import type { SearchMatch, SearchMode } from "../../../common/search.js";

// rg reports a binary file on a line with no NUL, which therefore reads as the start of the next path.
const BINARY_NOTICES = /^.*: (?:WARNING: stopped searching binary file|binary file matches)[^\n]*\n/s;

/** A file's share of rg's output, still as bytes. A row is what follows the path: a numbered line, a count or "". */
export interface FileRows {
  key: string;
  pathBytes: string;
  rows: string[];
}

/** Reads rg's output, and keeps only the first `needed` rows in path order, in whatever order the files come. */
export class Rows {
  /** All rows read, kept or not. */
  seen = 0;
  #files: FileRows[] = [];
  #held = 0;
  #current: FileRows | undefined;
  #lastKeyNeeded: string | undefined;
  #rest = "";

  constructor(
    private readonly mode: SearchMode,
    private readonly needed: number,
  ) {}

  get full(): boolean {
    return this.seen >= this.needed;
  }

  /** Whether the output ended with word of a match in a binary file. */
  get endsInBinary(): boolean {
    return BINARY_NOTICES.test(this.#rest);
  }

  read(chunk: string): void {
    const bytes = this.#rest + chunk;
    const pathsOnly = this.mode === "files" || this.mode === "names";
    let start = 0;
    for (let nul = bytes.indexOf("\0"); nul >= 0; nul = bytes.indexOf("\0", start)) {
      const end = pathsOnly ? nul : bytes.indexOf("\n", nul);
      if (end < 0) break;
      const path = bytes.slice(start, nul);
      this.add(path.includes("\n") ? path.replace(BINARY_NOTICES, "") : path, bytes.slice(nul + 1, end));
      start = end + 1;
    }
    this.#rest = bytes.slice(start);
  }

  add(pathBytes: string, row: string): void {
    this.seen++;
    if (this.#current?.pathBytes !== pathBytes) {
      if (this.#held > 2 * this.needed) this.#dropSurplus();
      this.#current = { key: pathKey(pathBytes), pathBytes, rows: [] };
      if (this.#lastKeyNeeded === undefined || this.#current.key < this.#lastKeyNeeded) this.#files.push(this.#current);
    }
    if (this.#current !== this.#files.at(-1) || this.#current.rows.length >= this.needed) return;
    this.#current.rows.push(row);
    this.#held++;
  }

  /** The files that hold the needed rows, in path order. */
  files(): FileRows[] {
    this.#dropSurplus();
    return this.#files;
  }

  #dropSurplus(): void {
    this.#held = 0;
    this.#files = this.#files.sort(byKey).filter(({ rows }) => {
      if (this.#held >= this.needed) return false;
      this.#held += rows.length;
      return true;
    });
    if (this.#held >= this.needed) this.#lastKeyNeeded = this.#files.at(-1)?.key;
  }
}

export function toMatch(path: string, row: string): SearchMatch {
  const separator = row.search(/[:-]/);
  const text = fromBytes(row.slice(separator + 1, row.endsWith("\r") ? -1 : undefined));
  const match = { path, line: Number(row.slice(0, separator)), text };
  return row[separator] === "-" ? { ...match, context: true } : match;
}
