import { TalariaError } from "../../../common/errors.js";
import type {
  Memory,
  RecallArgs,
  Recalled,
  RememberArgs,
  ScoredMemory,
  TurnRecallArgs,
} from "../../../common/memory.js";
import type { Lane, LaneContext } from "../context.js";

export class MemoryLane implements Lane {
  constructor(readonly context: LaneContext) {}

  async close(): Promise<void> {}

  async remember(_args: RememberArgs): Promise<{ id: string }> {
    throw new TalariaError("unavailable", "Not built yet");
  }

  async recall(_args: RecallArgs): Promise<Recalled[]> {
    throw new TalariaError("unavailable", "Not built yet");
  }

  /** What a turn adds: the relevant memories, less those that the conversation holds. */
  async forTurn(_args: TurnRecallArgs): Promise<ScoredMemory[]> {
    throw new TalariaError("unavailable", "Not built yet");
  }

  /** The memories that still exist among `keys`. */
  async byKeys(_keys: string[]): Promise<Memory[]> {
    throw new TalariaError("unavailable", "Not built yet");
  }
}
