import type { ReactNode } from "react";
import { duration } from "../common/numbers.js";
import type { CallOutcome, Trace } from "../common/trace.js";
import { useAnswer } from "./engine.js";
import { Await, Note, Panel, Table, Tag, timeOf } from "./parts.js";
import { type Tone, useState } from "./sdk.js";

const LISTED_TURNS = 50;
const TONES: Record<CallOutcome, Tone> = {
  ok: "success",
  truncated: "warning",
  cancelled: "warning",
  failed: "destructive",
  blocked: "destructive",
};

function Timeline({ calls, ms: turnMs, untracedCalls }: Trace): ReactNode {
  if (calls.length === 0) return <Note>This turn called no tool.</Note>;
  const share = (ms: number): string => `${Math.min(100, (100 * ms) / turnMs)}%`;
  return (
    <>
      <Table head={["Call", "Lane", `0 to ${duration(turnMs)}`, "Time", "Outcome"]}>
        {[...calls.entries()].map(([position, { tool, target, lane, startMs, ms, nested, outcome }]) => (
          <tr key={position}>
            <td className="talaria-text">
              <span className="talaria-name">
                {nested && "↳ "}
                {tool}
              </span>
              <Note>{target}</Note>
            </td>
            <td>{lane}</td>
            <td className="talaria-track" title={`Starts at ${duration(startMs)}`}>
              <div>
                <i style={{ left: share(startMs), width: share(ms ?? 0) }} />
              </div>
            </td>
            <td className="talaria-figure">{ms === null ? "untimed" : duration(ms)}</td>
            <td>
              <Tag tone={TONES[outcome]}>{outcome}</Tag>
            </td>
          </tr>
        ))}
      </Table>
      {untracedCalls > 0 && <Note>{untracedCalls} more calls were not traced.</Note>}
    </>
  );
}

function Facts({ task, rules, memories, files, urls, skipped, uncertainty }: Trace): ReactNode {
  const facts = {
    Task: task ? [`${task.label} (${task.reason})`] : [],
    Rules: rules.map(({ text }) => text),
    Memories: memories.map(({ text, score }) => `${text} (${score.toFixed(2)})`),
    Files: files,
    URLs: urls,
    Skipped: skipped,
    Uncertainty: [`${uncertainty.level} (${uncertainty.score.toFixed(2)})`, ...uncertainty.reasons],
  };
  return (
    <dl>
      {Object.entries(facts)
        .filter(([, lines]) => lines.length > 0)
        .map(([name, lines]) => (
          <div key={name}>
            <dt className="talaria-note">{name}</dt>
            <dd className="talaria-text">{lines.join("\n")}</dd>
          </div>
        ))}
    </dl>
  );
}

export function Traces(): ReactNode {
  const answer = useAnswer("traces", { limit: LISTED_TURNS });
  const [chosen, setChosen] = useState<string>();
  return (
    <Await answer={answer}>
      {(traces) => {
        const shown = traces.find(({ turn }) => turn === chosen) ?? traces[0];
        if (!shown) return <Note>No turn has been traced.</Note>;
        return (
          <div className="talaria-split">
            <Panel title="Turns">
              <div className="talaria-list">
                {traces.map(({ turn, startedAt, platform, calls, ms }) => (
                  <button key={turn} type="button" aria-pressed={turn === shown.turn} onClick={() => setChosen(turn)}>
                    {timeOf(startedAt)}
                    <Note>
                      {platform} · {duration(ms)} · calls: {calls.length}
                    </Note>
                  </button>
                ))}
              </div>
            </Panel>
            <Panel title="Timeline" note={`Conversation ${shown.session}, scope ${shown.scope}: ${shown.end}.`}>
              <Timeline {...shown} />
              <Facts {...shown} />
            </Panel>
          </div>
        );
      }}
    </Await>
  );
}
