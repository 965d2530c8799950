export interface CallOptions {
  signal?: AbortSignal;
  /** Sessions take turns when calls have to wait. */
  session?: string;
  /** When the calls that overlap with this one began, by `performance.now()`. What was seen since is fresh for it. */
  since?: number;
}
