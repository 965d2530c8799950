import type { ReactNode } from "react";
import { useState } from "./sdk.js";

export interface Series {
  name: string;
  /** By the start of the period. */
  values: Map<number, number>;
  /** Stands in the legend while no period is pointed at. */
  overall: number;
}

interface Props {
  /** Bars are stacked. Lines are on a logarithmic scale. */
  kind: "bars" | "lines";
  periods: number[];
  series: Series[];
  format(value: number): string;
}

interface Scale {
  ticks: number[];
  /** From 0 to 100. */
  heightOf(value: number): number;
}

const COLOURS = ["#3b9eff", "#2fbf8a", "#f5a524", "#b583f7", "#f2667a", "#22b8cf", "#9aa5b1", "#a3b935"];
const LOWEST_LOGGED = 0.01;
const DAY_RANGE_MS = 2 * 86_400_000;

const colourOf = (position: number): string | undefined => COLOURS[position % COLOURS.length];

function linearScale(highest: number): Scale {
  const unit = 10 ** Math.floor(Math.log10(highest || 1));
  const top = unit * ([1, 2, 3, 4, 6, 8].find((step) => step * unit >= highest) ?? 10);
  return { ticks: [0, top / 2, top], heightOf: (value) => (100 * Math.max(value, 0)) / top };
}

function logScale(values: number[]): Scale {
  const power = (value: number): number => Math.log10(Math.max(value, LOWEST_LOGGED));
  const low = Math.floor(power(Math.min(...values)));
  const span = Math.max(1, Math.ceil(power(Math.max(...values))) - low);
  return {
    ticks: Array.from({ length: span + 1 }, (_, step) => 10 ** (low + step)),
    heightOf: (value) => (100 * (power(value) - low)) / span,
  };
}

function Lines({ periods, series, scale }: Pick<Props, "periods" | "series"> & { scale: Scale }): ReactNode {
  return (
    <svg viewBox={`0 0 ${periods.length} 100`} preserveAspectRatio="none" aria-hidden="true">
      {series.map(({ name, values }, position) => {
        const points = periods.flatMap((at, x) => {
          const value = values.get(at);
          return value === undefined ? [] : `${x + 0.5},${100 - scale.heightOf(value)}`;
        });
        return (
          <g key={name} stroke={colourOf(position)}>
            <polyline points={points.join(" ")} strokeWidth="1.5" />
            <path d={points.map((point) => `M${point}h0`).join("")} strokeWidth="5" />
          </g>
        );
      })}
    </svg>
  );
}

export function Chart({ kind, periods, series, format }: Props): ReactNode {
  const [pointed, setPointed] = useState<number>();
  const stackAt = (at: number): number => series.reduce((sum, { values }) => sum + Math.max(values.get(at) ?? 0, 0), 0);
  const scale =
    kind === "bars"
      ? linearScale(Math.max(...periods.map(stackAt)))
      : logScale(series.flatMap(({ values }) => [...values.values()]));
  const [first = 0, middle = 0, last = 0] = [0, periods.length >> 1, -1].map((position) => periods.at(position));
  const axisTime: Intl.DateTimeFormatOptions =
    last - first > DAY_RANGE_MS ? { month: "short", day: "numeric" } : { timeStyle: "short" };
  const reading = ({ values, overall }: Series): string => {
    const value = pointed === undefined ? overall : values.get(pointed);
    return value === undefined ? "–" : format(value);
  };

  return (
    <figure className="talaria-chart">
      <div className="talaria-plot" onPointerLeave={() => setPointed(undefined)}>
        {scale.ticks.map((tick) => (
          <div key={tick} className="talaria-tick" style={{ bottom: `${scale.heightOf(tick)}%` }}>
            <span>{format(tick)}</span>
          </div>
        ))}
        {kind === "lines" && <Lines periods={periods} series={series} scale={scale} />}
        {periods.map((at) => (
          <div key={at} className="talaria-period" onPointerEnter={() => setPointed(at)}>
            {kind === "bars" &&
              series.map(({ name, values }, position) => (
                <i
                  key={name}
                  style={{ height: `${scale.heightOf(values.get(at) ?? 0)}%`, background: colourOf(position) }}
                />
              ))}
          </div>
        ))}
      </div>
      <div className="talaria-axis">
        {[first, middle, last].map((at) => (
          <span key={at}>{new Date(at).toLocaleString([], axisTime)}</span>
        ))}
      </div>
      <figcaption className="talaria-legend">
        <span className="talaria-note">
          {pointed === undefined ? "Whole range" : new Date(pointed).toLocaleString()}
        </span>
        {series.map((each, position) => (
          <span key={each.name}>
            <i style={{ background: colourOf(position) }} /> {each.name} <b>{reading(each)}</b>
          </span>
        ))}
      </figcaption>
    </figure>
  );
}
