import type { ReactNode } from "react";
import { type CostedUsage, type Figures, type Health, RANGES, type Range } from "../common/dashboard.js";
import { count, dollars, duration } from "../common/numbers.js";
import { Chart, type Series } from "./chart.js";
import { useAnswer } from "./engine.js";
import { Await, Choice, Note, Panel, Tag } from "./parts.js";
import { type Tone, useState } from "./sdk.js";

const RANGE_NAMES: Record<Range, string> = {
  "10m": "10 minutes",
  "1h": "1 hour",
  "24h": "24 hours",
  "7d": "7 days",
  "30d": "30 days",
};
const STATISTICS = [
  ["medianMs", "Median"],
  ["p95Ms", "95th percentile"],
] as const;
const TONES: Record<Health["lanes"][number]["state"], Tone> = { on: "success", off: "warning", fault: "destructive" };

type Statistic = (typeof STATISTICS)[number][0];

function Lanes({ lanes }: Health): ReactNode {
  const reasons = [...new Set(lanes.flatMap(({ reason }) => reason ?? []))];
  return (
    <>
      <div className="talaria-row">
        {lanes.map(({ name, state }) => (
          <Tag key={name} tone={TONES[state]}>
            {name}: {state}
          </Tag>
        ))}
      </div>
      {reasons.map((reason) => {
        const names = lanes.filter((lane) => lane.reason === reason).map(({ name }) => name);
        return (
          <p key={reason} className="talaria-text">
            <b>{names.length === lanes.length ? "All lanes" : names.join(", ")}</b>: {reason}
          </p>
        );
      })}
    </>
  );
}

function Latency({ figures, statistic }: { figures: Figures; statistic: Statistic }): ReactNode {
  const series = figures.total.latency.map(
    (whole): Series => ({
      name: whole.lane,
      values: new Map(
        figures.latency.filter(({ lane }) => lane === whole.lane).map((each) => [each.at, each[statistic]]),
      ),
      overall: whole[statistic],
    }),
  );
  return (
    <Panel
      title="Tool latency by lane"
      note="Logarithmic scale. “stock” is what no lane served, such as todo or web tools."
    >
      {series.length === 0 ? (
        <Note>No tool call was traced in this range.</Note>
      ) : (
        <Chart kind="lines" periods={figures.periods} series={series} format={duration} />
      )}
    </Panel>
  );
}

function UsageChart(props: {
  figures: Figures;
  parts: Record<string, (usage: CostedUsage) => number>;
  format?(value: number): string;
}): ReactNode {
  const { periods, usage, total } = props.figures;
  const whole = total.usage;
  if (!whole) return <Note>No request was made in this range.</Note>;
  const series = Object.entries(props.parts)
    .map(([name, pick]) => ({
      name,
      values: new Map(usage.map((each) => [each.at, pick(each)])),
      overall: pick(whole),
    }))
    .filter(({ overall }) => overall !== 0);
  if (series.length === 0) return <Note>The provider reported no figures.</Note>;
  return <Chart kind="bars" periods={periods} series={series} format={props.format ?? count} />;
}

function Cost({ figures }: { figures: Figures }): ReactNode {
  const { usage } = figures.total;
  if (!usage || usage.costUsd > 0) {
    return (
      <Panel title="Cost" estimate note="The provider's counts at Hermes's prices. Unpriced models count as 0.">
        <UsageChart figures={figures} parts={{ cost: (each) => each.costUsd }} format={dollars} />
      </Panel>
    );
  }
  return (
    <Panel title="Cost" estimate note="No price is known. In tokens: a cache read counts 0.1, and a write 1.25.">
      <UsageChart figures={figures} parts={{ "prompt tokens": (each) => each.weightedTokens }} />
    </Panel>
  );
}

function Charts({ figures, statistic }: { figures: Figures; statistic: Statistic }): ReactNode {
  return (
    <div className="talaria-grid">
      <Latency figures={figures} statistic={statistic} />
      <Panel title="Schema tokens" estimate note="At four characters a token.">
        <UsageChart
          figures={figures}
          parts={{
            sent: (each) => each.toolTokens + each.suppliedTokens - each.wouldSaveTokens,
            saved: (each) => each.savedTokens,
            "sent only for the dry run": (each) => each.wouldSaveTokens,
          }}
        />
      </Panel>
      <Panel title="Prompt tokens" note="As the provider counted them.">
        <UsageChart
          figures={figures}
          parts={{
            uncached: (each) => each.inputTokens,
            "read from the cache": (each) => each.cacheReadTokens,
            "written to the cache": (each) => each.cacheWriteTokens,
          }}
        />
      </Panel>
      <Cost figures={figures} />
    </div>
  );
}

export function Overview(): ReactNode {
  const [range, setRange] = useState<Range>("24h");
  const [statistic, setStatistic] = useState<Statistic>("medianMs");
  const [health, figures] = [useAnswer("health", {}), useAnswer("figures", { range })];
  return (
    <>
      <Panel title="Lanes">
        <Await answer={health}>{(data) => <Lanes {...data} />}</Await>
      </Panel>
      <div className="talaria-row">
        <Choice
          label="Range"
          value={range}
          options={RANGES.map((each) => [each, RANGE_NAMES[each]])}
          onChange={setRange}
        />
        <Choice label="Latency" value={statistic} options={[...STATISTICS]} onChange={setStatistic} />
      </div>
      <Await answer={figures}>{(data) => <Charts figures={data} statistic={statistic} />}</Await>
    </>
  );
}
