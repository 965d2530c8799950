import type { ReactNode } from "react";
import { describeStanding, type ToolMove, type ToolRow } from "../common/dashboard.js";
import type { Outcome as DecisionOutcome, LoggedDecision } from "../common/delivery.js";
import { count, duration } from "../common/numbers.js";
import type { Decision } from "../common/slim.js";
import { ask, type Changer, useAnswer, useChange } from "./engine.js";
import { AskBox, Await, Choice, Filter, matches, Note, Outcome, PagedTable, Panel, Tag, timeOf } from "./parts.js";
import { Button, type Tone, useState } from "./sdk.js";

const STANDINGS: Record<ToolRow["standing"], { name: string; tone: Tone; moves: ToolMove[] }> = {
  always: { name: "pinned", tone: "success", moves: ["unpin", "block"] },
  ranked: { name: "ranked", tone: "secondary", moves: ["pin", "block"] },
  excluded: { name: "blocked", tone: "destructive", moves: ["unblock"] },
};
const OUTCOMES: Record<DecisionOutcome, string> = {
  slimmed: "slimmed",
  dry_run: "dry run",
  off: "off",
  too_few_tools: "full list: few tools",
  too_little_saved: "full list: little to save",
  name_taken: "full list: a tool has the bridge's name",
};

/** What the tables of one entry point share. */
interface Steering {
  entry: string;
  tools: Map<string, ToolRow>;
  changer: Changer;
}

function Standing({ name, steering: { entry, tools, changer } }: { name: string; steering: Steering }): ReactNode {
  const row = tools.get(name);
  if (!row) return <Note>no longer offered</Note>;
  const standing = STANDINGS[row.standing];
  const make = (move: ToolMove): void =>
    changer.run(async () => describeStanding(await ask("moveTool", { entry, tool: name, move })));
  return (
    <div className="talaria-standing">
      <Tag tone={standing.tone}>{standing.name}</Tag>
      {standing.moves.map((move) => (
        <Button key={move} size="sm" outlined disabled={changer.busy} onClick={() => make(move)}>
          {move}
        </Button>
      ))}
    </div>
  );
}

function Scores(props: { decision: Pick<Decision, "listed" | "supplied" | "scores">; steering: Steering }): ReactNode {
  const { listed, supplied, scores } = props.decision;
  const scoreOf = new Map(scores.map(({ name, score }) => [name, score]));
  const names = [...new Set([...scoreOf.keys(), ...supplied, ...listed])];
  return (
    <PagedTable head={["Tool", "Score", "Sent", "Standing"]} rows={names} empty="No tool was chosen.">
      {(name) => (
        <tr key={name}>
          <td className="talaria-name">{name}</td>
          <td className="talaria-figure">
            <meter value={scoreOf.get(name) ?? 0} /> {scoreOf.get(name)?.toFixed(3) ?? "–"}
          </td>
          <td>{listed.includes(name) ? "listed" : supplied.includes(name) ? "supplied" : "–"}</td>
          <td>
            <Standing name={name} steering={props.steering} />
          </td>
        </tr>
      )}
    </PagedTable>
  );
}

function Trial({ prompt, steering }: { prompt: string; steering: Steering }): ReactNode {
  const answer = useAnswer("tryPrompt", { entry: steering.entry, prompt });
  return (
    <Await answer={answer}>
      {(decision) => (
        <>
          <Note>
            A new conversation would list {decision.listed.length} of {steering.tools.size} tools, by {decision.ranking}{" "}
            ranking, and the speaker's habitual ones.
          </Note>
          <Scores decision={decision} steering={steering} />
        </>
      )}
    </Await>
  );
}

function PastDecision({ decision, steering }: { decision: LoggedDecision; steering: Steering }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const { at, outcome, chosen, listed, supplied, scores, catalogueTools, ranking, durationMs } = decision;
  const [best] = scores;
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        {timeOf(at)} <Tag tone={outcome === "slimmed" ? "success" : "secondary"}>{OUTCOMES[outcome]}</Tag>{" "}
        {chosen ? `listed ${listed.length} of ${catalogueTools}` : `supplied ${supplied.join(", ") || "nothing"}`}{" "}
        <span className="talaria-note">
          {best && `best: ${best.name} ${best.score.toFixed(3)} · `}
          {ranking} · {duration(durationMs)}
        </span>
      </summary>
      {isOpen && <Scores decision={decision} steering={steering} />}
    </details>
  );
}

function Decisions({ steering }: { steering: Steering }): ReactNode {
  const answer = useAnswer("decisions", { entry: steering.entry });
  return (
    <Await answer={answer}>
      {(decisions) =>
        decisions.length === 0 ? (
          <Note>No decision has been recorded.</Note>
        ) : (
          <div className="talaria-list">
            {decisions.map((each) => (
              <PastDecision key={`${each.at} ${each.session}`} decision={each} steering={steering} />
            ))}
          </div>
        )
      }
    </Await>
  );
}

function Index({ steering }: { steering: Steering }): ReactNode {
  const [query, setQuery] = useState("");
  const rows = [...steering.tools.values()].filter((tool) => matches(query, tool.name, tool.toolset, tool.summary));
  return (
    <>
      <Filter label="Search the tools" value={query} onChange={setQuery} />
      <PagedTable
        key={query}
        head={["Tool", "Toolset", "Tokens (est.)", "Standing"]}
        rows={rows}
        empty="No tool matches."
      >
        {({ name, summary, toolset, tokens }) => (
          <tr key={name}>
            <td className="talaria-text">
              <span className="talaria-name">{name}</span>
              <Note>{summary}</Note>
            </td>
            <td>{toolset}</td>
            <td className="talaria-figure">{count(tokens)}</td>
            <td>
              <Standing name={name} steering={steering} />
            </td>
          </tr>
        )}
      </PagedTable>
    </>
  );
}

function EntryTools({ entry }: { entry: string }): ReactNode {
  const [answer, changer] = [useAnswer("tools", { entry }), useChange()];
  const [prompt, setPrompt] = useState("");
  return (
    <Await answer={answer}>
      {(rows) => {
        const steering = { entry, changer, tools: new Map(rows.map((row) => [row.name, row])) };
        return (
          <>
            <Panel title="Try a prompt">
              <AskBox label="A first message" button="Try" onAsk={setPrompt} />
              {prompt && <Trial prompt={prompt} steering={steering} />}
            </Panel>
            <Panel title="Recent decisions" note="Open one for its scores.">
              <Decisions steering={steering} />
            </Panel>
            <Panel title="Tool index">
              <Index steering={steering} />
            </Panel>
            <Outcome of={changer} />
          </>
        );
      }}
    </Await>
  );
}

export function Tools(): ReactNode {
  const answer = useAnswer("entries", {});
  const [chosen, setChosen] = useState<string>();
  return (
    <Await answer={answer}>
      {(entries) => {
        const entry = chosen ?? entries[0];
        if (entry === undefined) return <Note>No tools have been seen yet. Send Hermes a message first.</Note>;
        return (
          <>
            <Choice
              label="Entry point"
              value={entry}
              options={entries.map((each) => [each, each])}
              onChange={setChosen}
            />
            <EntryTools key={entry} entry={entry} />
          </>
        );
      }}
    </Await>
  );
}
