import type { ReactNode } from "react";
import { type Advice, describeBackup, describeNoAdvice, describeRollback } from "../common/dashboard.js";
import { count } from "../common/numbers.js";
import { ask, type Changer, useAnswer, useChange } from "./engine.js";
import { Await, Note, Outcome, Panel, Table, timeOf } from "./parts.js";
import { Button } from "./sdk.js";

interface Step {
  advice: Advice;
  changer: Changer;
}

const LINE_CLASSES: Record<string, string> = { "+": "talaria-added", "-": "talaria-removed" };

function DryRun({ advice: { dryRun, entries, neededConversations }, changer }: Step): ReactNode {
  const start = (): void => changer.run(async () => describeBackup(await ask("startDryRun", {})));
  return (
    <Panel title="1. Dry run" note="New conversations keep the full tool list, and Talaria records what it would send.">
      {dryRun ? (
        <p>The dry run is on. Use Hermes as usual.</p>
      ) : (
        <Button size="sm" disabled={changer.busy} onClick={start}>
          Start the dry run
        </Button>
      )}
      {entries.length === 0 ? (
        <Note>No conversation has been recorded yet.</Note>
      ) : (
        <Table head={["Entry point", "Conversations", "Schema tokens that dry runs would have saved (est.)"]}>
          {entries.map(({ entry, conversations, wouldSaveTokens }) => (
            <tr key={entry}>
              <td>{entry}</td>
              <td>
                {count(conversations)}
                {conversations < neededConversations && ` of the ${neededConversations} needed`}
              </td>
              <td>{count(wouldSaveTokens)}</td>
            </tr>
          ))}
        </Table>
      )}
    </Panel>
  );
}

function Recommended({ advice, changer }: Step): ReactNode {
  const { reasons, diff, id } = advice;
  const apply = (): void => changer.run(async () => describeBackup(await ask("applyAdvice", { id })));
  if (diff === "") return <Note>{describeNoAdvice(advice)}</Note>;
  return (
    <>
      <ul>
        {reasons.map((reason) => (
          <li key={reason}>{reason}</li>
        ))}
      </ul>
      <pre>
        {[...diff.matchAll(/.+/g)].map(({ 0: line, index }) => (
          <div key={index} className={LINE_CLASSES[line.charAt(0)]}>
            {line}
          </div>
        ))}
      </pre>
      <Button size="sm" disabled={changer.busy} onClick={apply}>
        Back up and apply
      </Button>
    </>
  );
}

function Undo({ advice: { undoable }, changer }: Step): ReactNode {
  const rollBack = (): void => changer.run(async () => describeRollback(await ask("rollBack", {})));
  if (!undoable) return <Note>There is no change to undo.</Note>;
  return (
    <>
      <p>
        The last change was {undoable.label}, on {timeOf(undoable.at)}.
      </p>
      <Button size="sm" outlined disabled={changer.busy} onClick={rollBack}>
        Roll back
      </Button>
    </>
  );
}

export function Setup(): ReactNode {
  const [answer, changer] = [useAnswer("advice", {}), useChange()];
  return (
    <Await answer={answer}>
      {(advice) => (
        <>
          <DryRun advice={advice} changer={changer} />
          <Panel title="2. Recommended settings" note="Drawn from the recorded conversations.">
            <Recommended advice={advice} changer={changer} />
          </Panel>
          <Panel title="3. Undo" note="Later edits to config.yaml are kept.">
            <Undo advice={advice} changer={changer} />
          </Panel>
          <Outcome of={changer} />
        </>
      )}
    </Await>
  );
}
