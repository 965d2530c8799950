import type { ReactNode } from "react";
import { ask, type Changer, useAnswer, useChange } from "./engine.js";
import {
  AskBox,
  Await,
  Choice,
  Filter,
  matches,
  Note,
  Outcome,
  PAGE_ROWS,
  PagedTable,
  Pager,
  Panel,
  Table,
  timeOf,
} from "./parts.js";
import { Button, useState } from "./sdk.js";

const EVERY_SCOPE = "";

interface RowProps {
  item: { text: string; scope: string; source: string };
  at: number;
  changer: Changer;
  forget(): Promise<unknown>;
}

function Row({ item, at, changer, forget }: RowProps): ReactNode {
  const [isAsking, setAsking] = useState(false);
  const remove = (): void => changer.run(() => forget().then(() => "Deleted, from running conversations too."));
  return (
    <tr>
      <td className="talaria-text talaria-wide">{item.text}</td>
      <td>{item.scope}</td>
      <td>{item.source}</td>
      <td className="talaria-figure">{timeOf(at)}</td>
      <td>
        <div className="talaria-standing">
          <Button size="sm" outlined onClick={() => setAsking(!isAsking)}>
            {isAsking ? "Keep" : "Delete"}
          </Button>
          {isAsking && (
            <Button size="sm" destructive disabled={changer.busy} onClick={remove}>
              Delete for good
            </Button>
          )}
        </div>
      </td>
    </tr>
  );
}

function Memories({ changer }: { changer: Changer }): ReactNode {
  const [{ query, scope, offset }, setView] = useState({ query: "", scope: EVERY_SCOPE, offset: 0 });
  const scopes = useAnswer("scopes", {}).data ?? [];
  const answer = useAnswer("memories", { query, scope: scope || undefined, offset, limit: PAGE_ROWS });
  return (
    <Panel title="Memories" note="A search finds what a turn would recall.">
      <div className="talaria-row">
        <AskBox label="Search the memories" button="Search" onAsk={(query) => setView({ query, scope, offset: 0 })} />
        <Choice
          label="Scope"
          value={scope}
          options={[
            [EVERY_SCOPE, "all"],
            ...scopes.map((each) => [each.scope, `${each.scope} (${each.size})`] as const),
          ]}
          onChange={(scope) => setView({ query, scope, offset: 0 })}
        />
      </div>
      <Await answer={answer}>
        {({ memories, total }) => (
          <>
            {total === 0 ? (
              <Note>{query ? "No memory matches." : "There are no memories."}</Note>
            ) : (
              <Table head={["Memory", "Scope", "Source", "Saved", ""]}>
                {memories.map(({ key, savedAt, ...item }) => (
                  <Row
                    key={key}
                    item={item}
                    at={savedAt}
                    changer={changer}
                    forget={() => ask("forgetMemory", { key })}
                  />
                ))}
              </Table>
            )}
            <Pager offset={offset} total={total} onMove={(offset) => setView({ query, scope, offset })} />
          </>
        )}
      </Await>
    </Panel>
  );
}

function Rules({ changer }: { changer: Changer }): ReactNode {
  const [query, setQuery] = useState("");
  const answer = useAnswer("rules", {});
  return (
    <Panel title="Rules">
      <Filter label="Search the rules" value={query} onChange={setQuery} />
      <Await answer={answer}>
        {(rules) => (
          <PagedTable
            key={query}
            head={["Rule", "Scope", "Source", "Saved", ""]}
            rows={rules.filter(({ text, scope }) => matches(query, text, scope))}
            empty={query ? "No rule matches." : "There are no rules."}
          >
            {({ id, createdAt, ...item }) => (
              <Row key={id} item={item} at={createdAt} changer={changer} forget={() => ask("forgetRule", { id })} />
            )}
          </PagedTable>
        )}
      </Await>
    </Panel>
  );
}

export function Memory(): ReactNode {
  const changer = useChange();
  return (
    <>
      <Memories changer={changer} />
      <Rules changer={changer} />
      <Outcome of={changer} />
    </>
  );
}
