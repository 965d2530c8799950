import type { KeywordIndex, Vector } from "./rank.js";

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
  vector?: Vector;
}

export interface MemoryQuery {
  segments: MemorySegment[];
  /** The sum of the embedded memories' vectors. */
  vectorSum?: Float32Array;
  message: QueryText;
  /** The exchange before it. It helps to choose among relevant memories, or with `refersBack` makes them relevant. */
  earlier?: QueryText;
  refersBack: boolean;
  /** Whether the message is about its sender, or asks for advice. */
  isPersonal: boolean;
  /** If given, only these serials may be returned. */
  allowed?: Float64Array;
  limit: number;
}

export interface MemoryHit {
  serial: number;
  score: number;
  weak: boolean;
}
