import type { LaneLatency, StoredTrace } from "../../../common/trace.js";

/** The times of the traces' calls, by period and then by lane. */
export async function latencyOf(slices: AsyncIterable<StoredTrace[]>, bucketMs: number): Promise<LaneLatency[]> {
  const groups = new Map<string, { at: number; lane: string; times: number[] }>();
  for await (const traces of slices) {
    for (const { startedAt, calls } of traces) {
      for (const { lane, startMs, ms } of calls) {
        if (ms === null) continue;
        const at = Math.floor((startedAt + startMs) / bucketMs) * bucketMs;
        const key = `${at} ${lane}`;
        if (!groups.get(key)?.times.push(ms)) groups.set(key, { at, lane, times: [ms] });
      }
    }
  }
  return Array.from(groups.values(), ({ at, lane, times }) => {
    const sorted = Float64Array.from(times).sort();
    const percentile = (percent: number) => sorted[Math.ceil((percent * times.length) / 100) - 1] as number;
    return { at, lane, calls: times.length, medianMs: percentile(50), p95Ms: percentile(95) };
  }).sort((a, b) => a.at - b.at || (a.lane < b.lane ? -1 : 1));
}
