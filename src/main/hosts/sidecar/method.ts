import type { Engine } from "../../engine.js";

export interface Request {
  /** The engine of the caller's profile. */
  engine: Engine;
  body: Uint8Array;
  signal: AbortSignal;
}

export interface Reply {
  fields?: unknown;
  body?: Uint8Array;
}

/** Each method declares the fields that it takes. The lane that it calls validates them. */
export type Methods = Record<
  string,
  (fields: never, request: Request) => Reply | undefined | Promise<Reply | undefined>
>;
