import type { Failure } from "./errors.js";

export interface TaskRequest {
  group: string;
  name: string;
  input: unknown;
}

export type TaskReply = { value: unknown } | { failure: Failure };

/** A task's result whose `buffers` move to the main thread. They must not be slices of Node's Buffer pool. */
export class Transfer<Value> {
  constructor(
    readonly value: Value,
    readonly buffers: ArrayBuffer[],
  ) {}
}
