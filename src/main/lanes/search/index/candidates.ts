import { bitsOf, gramHashes } from "../../../../common/grams.js";
import { Kind, type Listing } from "../../../../common/listing.js";
import { toBytes } from "../../../../common/path-order.js";
import { isCatchAll, type Query } from "../query.js";
import type { Required } from "./literals.js";

// Globs on a name alone, made of plain characters, `*`, `?` and one level of braces. Others are left to rg.
const PLAIN = String.raw`[\p{L}\p{N}_.+@=~-]`;
const NAME_GLOB = new RegExp(String.raw`^(?:\*\*/)?((?:${PLAIN}|[*?]|\{${PLAIN}+(?:,${PLAIN}+)*\})+)(?<!\.)$`, "u");
const GLOB_TO_REGEX: Record<string, string> = { "*": ".*", "?": ".", "{": "(?:", ",": "|", "}": ")" };
const MAX_STARS = 3;
const MAX_GLOB_CHARS = 200;

/** A listing with what the main thread keeps beside it. */
export interface Table {
  listing: Listing;
  names: string[];
  slabs: Map<number, Int32Array>;
}

interface Probe {
  hashes: Int32Array;
  choices: Probe[][];
}

function toProbe({ texts, choices }: Required): Probe {
  return { hashes: Int32Array.from(texts.flatMap(gramHashes)), choices: choices.map((choice) => choice.map(toProbe)) };
}

function passes({ hashes, choices }: Probe, slab: Int32Array, start: number, wordMask: number): boolean {
  for (let at = 0; at < hashes.length; at++) {
    const hash = hashes[at] as number;
    if (~(slab[start + (hash & wordMask)] as number) & bitsOf(hash)) return false;
  }
  for (const choice of choices) if (!anyPasses(choice, slab, start, wordMask)) return false;
  return true;
}

function anyPasses(branches: Probe[], slab: Int32Array, start: number, wordMask: number): boolean {
  for (const branch of branches) if (passes(branch, slab, start, wordMask)) return true;
  return false;
}

/** Tests the last name of a path, byte by byte as rg does. Undefined for a glob that only rg can judge. */
export function nameTest(glob: string): ((path: string) => boolean) | undefined {
  const body = glob.length > MAX_GLOB_CHARS ? undefined : NAME_GLOB.exec(glob)?.[1];
  if (body === undefined || body.includes("**") || body.split("*").length > MAX_STARS + 1) return undefined;
  const source = toBytes(body).replace(/[*?{,}.+]/g, (sign) => GLOB_TO_REGEX[sign] ?? `\\${sign}`);
  const regex = new RegExp(`^${source}$`, "s");
  const ending = /[^*?}]*$/.exec(body)?.[0] ?? "";
  return (path) => path.endsWith(ending) && regex.test(toBytes(path.slice(path.lastIndexOf("/") + 1)));
}

function isHidden(path: string): boolean {
  return path[path.lastIndexOf("/") + 1] === ".";
}

/**
 * The entries that rg must search, in path order, or undefined if the listing cannot tell.
 * To rg, a glob outranks the hidden and ignore rules: it brings back the skipped files and folders that fit it.
 */
export function findCandidates(
  table: Table,
  query: Query,
  required: Required | undefined,
  gone: Set<number>,
): number[] | undefined {
  const { names, slabs, listing } = table;
  const { kinds, slabIds, filterStarts, filterWords } = listing;
  const { glob, unrestricted, skipFolders } = query;
  const fits = nameTest(glob);
  const barsHiddenFolders = isCatchAll(glob) && !unrestricted;
  const probe = required && toProbe(required);
  const enough = query.mode === "names" ? query.rowsNeeded : Number.POSITIVE_INFINITY;
  const found: number[] = [];
  let slabId = -1;
  let slab: Int32Array | undefined;
  for (let id = 1; id < kinds.length && found.length < enough; id++) {
    const kind = kinds[id];
    if (kind === Kind.file) {
      const words = filterWords[id] as number;
      if (probe && words > 0) {
        if (slabIds[id] !== slabId) {
          slabId = slabIds[id] as number;
          slab = slabs.get(slabId);
        }
        if (slab && !passes(probe, slab, filterStarts[id] as number, words - 1)) continue;
      }
    } else if (kind === Kind.folder) {
      if (barsHiddenFolders && isHidden(names[id] as string)) return undefined;
      continue;
    } else if (!unrestricted && !fits) continue;

    if (gone.has(id)) continue;
    const name = names[id] as string;
    if (kind === Kind.skippedFolder && !unrestricted) {
      if (fits?.(name) && !(barsHiddenFolders && isHidden(name))) return undefined;
    } else if (kind === Kind.skippedFolder || !fits || fits(name)) {
      if (!skipFolders.some((folder) => `/${name}`.includes(`/${folder}/`))) found.push(id);
    }
  }
  return found;
}
