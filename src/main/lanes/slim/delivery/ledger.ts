import type {
  LoggedDecision,
  LoggedRequest,
  SeenCatalogue,
  ToolUse,
  UsagePeriod,
} from "../../../../common/delivery.js";
import { toFailure } from "../../../../common/errors.js";
import { DAY_MS, HOUR_MS } from "../../../../common/time.js";
import { pruneJournal } from "../../../store/replay-journal.js";
import * as records from "../../../store/slim-records.js";
import type { Sql } from "../../../store/store.js";
import type { LaneContext } from "../../context.js";

const KEPT_MS = 90 * DAY_MS;
const JOURNAL_KEPT_MS = 30 * DAY_MS;
const WRITE_DELAY_MS = 1000;
const MAX_WAITING_WRITES = 10_000;

/** What slimming decided, what requests cost and which tools were called. It holds no prompt text. */
export class Ledger {
  /** Why the last records were lost, until a write succeeds. */
  fault: string | undefined;
  #waiting: ((sql: Sql) => void)[] = [];
  #timer: NodeJS.Timeout | undefined;
  #writing: Promise<void> = Promise.resolve();
  #pruning: Promise<void> | undefined;
  #prunedAt = 0;

  constructor(private readonly context: LaneContext) {}

  /** Writes are put off and batched, since a tool call is on its way right after each reply. */
  write(change: (sql: Sql) => void): void {
    if (this.#waiting.length < MAX_WAITING_WRITES) this.#waiting.push(change);
    this.#timer ??= setTimeout(() => this.#flush(), WRITE_DELAY_MS).unref();
  }

  async settled(): Promise<void> {
    await this.#flush();
    await this.#pruning;
  }

  /** Newest first. */
  decisions({ limit = 50, entry }: { limit?: number; entry?: string } = {}): Promise<LoggedDecision[]> {
    return this.#read((sql) => records.latestDecisions(sql, limit, entry));
  }

  /** Newest first. */
  requests({ limit = 50, session }: { limit?: number; session?: string } = {}): Promise<LoggedRequest[]> {
    return this.#read((sql) => records.latestRequests(sql, limit, session));
  }

  /** Periods without a request are left out. By default one period holds all that is kept. */
  async usage({ since = 0, periodMs = Number.MAX_SAFE_INTEGER } = {}): Promise<UsagePeriod[]> {
    await this.#flush();
    return records.usageByPeriod(this.context.store, since, periodMs);
  }

  toolUse(audience: records.Audience = {}, sessions = 1000): Promise<{ sessions: number; tools: ToolUse[] }> {
    return this.#read((sql) => records.toolUse(sql, audience, sessions));
  }

  catalogue(entry?: string): Promise<SeenCatalogue | undefined> {
    return this.#read((sql) => records.latestCatalogue(sql, entry));
  }

  async #read<Result>(query: (sql: Sql) => Result): Promise<Result> {
    await this.#flush();
    return this.context.store.read(query);
  }

  #flush(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#writing = this.#writing.then(() => this.#writeWaiting());
    return this.#writing;
  }

  async #writeWaiting(): Promise<void> {
    const changes = this.#waiting.splice(0);
    if (changes.length === 0) return;
    const noteFault = (error: unknown): void => {
      this.fault = toFailure(error).message;
    };
    const now = Date.now();
    if (now - this.#prunedAt > HOUR_MS) {
      this.#prunedAt = now;
      changes.push((sql) => records.pruneRecords(sql, now - KEPT_MS));
      this.#pruning = pruneJournal(this.context.config.home, now - JOURNAL_KEPT_MS).catch(noteFault);
    }
    this.fault = undefined;
    await this.context.store
      .write((sql) => {
        for (const change of changes) change(sql);
      })
      .catch(noteFault);
  }
}
