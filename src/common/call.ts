export interface CallOptions {
  signal?: AbortSignal;
  /** Calls of one session keep their order, and sessions take turns. */
  session?: string;
}
