import type { Call, Verdict } from "../../common/batch.js";
import type { CallOptions } from "../../common/call.js";
import { type Failure, fromFailure, TalariaError } from "../../common/errors.js";
import type { ReadArgs, ReadPage } from "../../common/read.js";
import type { SearchArgs, SearchResult } from "../../common/search.js";
import type { ShellArgs, ShellOutcome } from "../../common/shell.js";

export interface ToolLanes {
  read: { readPages(requests: ReadArgs[], options?: CallOptions): Promise<(ReadPage | { error: Failure })[]> };
  search: { search(args: SearchArgs, options?: CallOptions): Promise<SearchResult> };
  shell: { run(args: ShellArgs, options?: CallOptions & { readOnly?: boolean }): Promise<ShellOutcome> };
}

export type Outcome = ReadPage | SearchResult | ShellOutcome | { error: Failure };

export class Scheduler {
  constructor(private readonly lanes: ToolLanes) {}

  async read(args: ReadArgs, options?: CallOptions): Promise<ReadPage> {
    const [page] = (await this.lanes.read.readPages([args], options)) as [ReadPage | { error: Failure }];
    if ("error" in page) throw fromFailure(page.error);
    return page;
  }

  search(args: SearchArgs, options?: CallOptions): Promise<SearchResult> {
    return this.lanes.search.search(args, options);
  }

  shell(args: ShellArgs, options?: CallOptions): Promise<ShellOutcome> {
    return this.lanes.shell.run(args, options);
  }

  async batch(_calls: Call[], _options?: CallOptions): Promise<Outcome[]> {
    throw new TalariaError("unavailable", "Not built yet");
  }

  async classify(_command: string): Promise<Verdict> {
    throw new TalariaError("unavailable", "Not built yet");
  }

  async close(): Promise<void> {}
}
