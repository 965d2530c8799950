import type { SearchArgs } from "../../../../common/search.js";
import type { Methods } from "../method.js";

interface SearchFields {
  args: SearchArgs;
  session: string;
  /** How long ago the call, or the group of calls that it overlaps with, began. */
  ageMs: number;
  reportsChanges: boolean;
}

export const searchMethods: Methods = {
  async search({ args, session, ageMs, reportsChanges }: SearchFields, { engine, signal }) {
    const options = { signal, session, reportsChanges, since: performance.now() - ageMs };
    return { fields: await engine.scheduler.searching(options, () => engine.lanes.search.page(args, options)) };
  },

  "search.expect"(place: { cwd: string; path: string }, { engine }) {
    engine.lanes.search.expectSearch(place);
    return undefined;
  },

  "search.changed"({ delayMs }: { delayMs: number }, { engine }) {
    engine.lanes.search.expectChanges(delayMs);
    return undefined;
  },

  "search.status": (_, { engine }) => ({ fields: engine.lanes.search.status() }),
};
