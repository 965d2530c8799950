import type { CostedUsage, Figures, Range } from "../../../common/dashboard.js";
import type { UsagePeriod } from "../../../common/delivery.js";
import { DAY_MS, HOUR_MS } from "../../../common/time.js";
import type { Engine } from "../../engine.js";

const PERIODS: Record<Range, { count: number; ms: number }> = {
  "10m": { count: 30, ms: 20_000 },
  "1h": { count: 30, ms: 120_000 },
  "24h": { count: 24, ms: HOUR_MS },
  "7d": { count: 28, ms: DAY_MS / 4 },
  "30d": { count: 30, ms: DAY_MS },
};
// Anthropic's prices for its five-minute cache, as shares of the price of an uncached token.
const CACHE_READ_WEIGHT = 0.1;
const CACHE_WRITE_WEIGHT = 1.25;

function withCost(usage: UsagePeriod): CostedUsage {
  const counted =
    usage.inputTokens + CACHE_READ_WEIGHT * usage.cacheReadTokens + CACHE_WRITE_WEIGHT * usage.cacheWriteTokens;
  const estimated = usage.toolTokens + usage.suppliedTokens + usage.systemTokens + usage.historyTokens;
  return { ...usage, weightedTokens: Math.round(counted || estimated) };
}

function add(left: CostedUsage, right: CostedUsage): CostedUsage {
  const sum = { ...left };
  for (const figure of Object.keys(sum) as (keyof CostedUsage)[]) sum[figure] += right[figure];
  return sum;
}

/** Tokens, cost and tool latency, for each period of a range that ends now. */
export async function readFigures({ lanes: { slim, trace } }: Engine, range: Range): Promise<Figures> {
  const { count, ms } = PERIODS[range];
  const since = (Math.floor(Date.now() / ms) - count + 1) * ms;
  const usage = (await slim.delivery.ledger.usage({ since, periodMs: ms })).map(withCost);
  return {
    periods: Array.from({ length: count }, (_, period) => since + period * ms),
    usage,
    latency: await trace.latency({ sinceMs: since, bucketMs: ms }),
    total: {
      usage: usage.length > 0 ? { ...usage.reduce(add), at: since } : null,
      latency: await trace.latency({ sinceMs: since, bucketMs: Number.MAX_SAFE_INTEGER }),
    },
  };
}
