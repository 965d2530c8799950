import type { Encoding, KeywordIndex } from "./rank.js";

/** A run of one scope's memories, oldest first, in shared memory. */
export interface MemorySegment {
  serials: Float64Array;
  savedAt: Float64Array;
  keywords: KeywordIndex;
  /** A row for each memory, all zero until it is embedded. */
  matrix?: Uint8Array;
}

export interface QueryText {
  text: string;
  encoding?: Encoding;
}

export interface Question {
  message: QueryText;
  /** The exchange before it. It helps to choose among relevant memories, or with `refersBack` makes them relevant. */
  earlier?: QueryText;
  refersBack: boolean;
}

export interface MemoryQuery extends Question {
  segments: MemorySegment[];
  /** The sum of the embedded memories' vectors. */
  vectorSum?: Float32Array;
  /** If given, only these serials may be returned. */
  allowed?: Float64Array;
  limit: number;
}

export interface MemoryHit {
  serial: number;
  /** How sure its relevance is, from 0 to 1. */
  score: number;
  weak: boolean;
}

export interface Candidate extends MemoryHit {
  /** Only its order means anything. */
  rank: number;
  cosine: number | undefined;
  tokenSigns?: Uint8Array;
}
