import type { ReactNode } from "react";
import type { Changer, Loaded } from "./engine.js";
import {
  Badge,
  Button,
  Card,
  CardContent,
  CardHeader,
  CardTitle,
  Input,
  Select,
  SelectOption,
  type Tone,
  useId,
  useState,
} from "./sdk.js";

export const PAGE_ROWS = 25;

export const timeOf = (at: number): string =>
  new Date(at).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });

export const matches = (query: string, ...texts: string[]): boolean =>
  texts.join("\n").toLowerCase().includes(query.trim().toLowerCase());

export function Panel(props: { title: string; note?: string; estimate?: boolean; children: ReactNode }): ReactNode {
  return (
    <Card role="region" aria-label={props.title} className="talaria-panel">
      <CardHeader>
        <div className="talaria-row talaria-title">
          <CardTitle>{props.title}</CardTitle>
          {props.estimate && <Tag tone="outline">estimate</Tag>}
        </div>
        {props.note && <Note>{props.note}</Note>}
      </CardHeader>
      <CardContent className="talaria-stack">{props.children}</CardContent>
    </Card>
  );
}

/** Hermes's badge, in a font that stays legible for names. */
export function Tag({ tone, children }: { tone: Tone; children: ReactNode }): ReactNode {
  return (
    <Badge tone={tone} className="talaria-badge">
      {children}
    </Badge>
  );
}

export function Note({ children }: { children: ReactNode }): ReactNode {
  return <p className="talaria-note">{children}</p>;
}

export function Fault({ children }: { children: string }): ReactNode {
  return (
    <p role="alert" className="talaria-fault">
      {children}
    </p>
  );
}

/** Shows an answer, or its error, or that it is on its way. */
export function Await<Data>({
  answer,
  children,
}: {
  answer: Loaded<Data>;
  children(data: Data): ReactNode;
}): ReactNode {
  if (answer.error !== undefined) return <Fault>{answer.error}</Fault>;
  return answer.data === undefined ? <Note>Loading…</Note> : children(answer.data);
}

export function Outcome({ of: { data, error } }: { of: Changer }): ReactNode {
  return <div className="talaria-outcome">{error ? <Fault>{error}</Fault> : data && <p role="status">{data}</p>}</div>;
}

export function Choice<Value extends string>(props: {
  label: string;
  value: Value;
  options: (readonly [value: Value, label: string])[];
  onChange: (value: NoInfer<Value>) => void;
}): ReactNode {
  const id = useId();
  return (
    <fieldset className="talaria-choice" aria-label={props.label}>
      <span className="talaria-note">{props.label}</span>
      <Select id={id} value={props.value} onValueChange={(value) => props.onChange(value as Value)}>
        {props.options.map(([value, label]) => (
          <SelectOption key={value} value={value}>
            {label}
          </SelectOption>
        ))}
      </Select>
    </fieldset>
  );
}

export function Filter(props: { label: string; value: string; onChange(value: string): void }): ReactNode {
  const { label, value, onChange } = props;
  return (
    <Input
      type="search"
      aria-label={label}
      placeholder={label}
      value={value}
      onChange={(e) => onChange(e.target.value)}
    />
  );
}

/** A box whose text is sent when the user asks, for questions that cost a ranking. */
export function AskBox(props: { label: string; button: string; onAsk(text: string): void }): ReactNode {
  const [text, setText] = useState("");
  return (
    <form
      className="talaria-ask"
      onSubmit={(event) => {
        event.preventDefault();
        props.onAsk(text.trim());
      }}
    >
      <Filter label={props.label} value={text} onChange={setText} />
      <Button type="submit" size="sm">
        {props.button}
      </Button>
    </form>
  );
}

export function Table(props: { head: string[]; children: ReactNode }): ReactNode {
  return (
    <div className="talaria-scroll">
      <table>
        <thead>
          <tr>
            {props.head.map((name) => (
              <th key={name}>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>{props.children}</tbody>
      </table>
    </div>
  );
}

export function Pager(props: { offset: number; total: number; onMove(offset: number): void }): ReactNode {
  const { offset, total, onMove } = props;
  if (offset === 0 && total <= PAGE_ROWS) return null;
  return (
    <div className="talaria-row">
      <Button size="sm" outlined disabled={offset === 0} onClick={() => onMove(offset - PAGE_ROWS)}>
        Previous
      </Button>
      <Button size="sm" outlined disabled={offset + PAGE_ROWS >= total} onClick={() => onMove(offset + PAGE_ROWS)}>
        Next
      </Button>
      <Note>
        {Math.min(offset + 1, total)} to {Math.min(offset + PAGE_ROWS, total)} of {total}
      </Note>
    </div>
  );
}

/** A table of rows that the page holds, a page at a time. */
export function PagedTable<Row>(props: {
  head: string[];
  rows: Row[];
  empty: string;
  children(row: Row, position: number): ReactNode;
}): ReactNode {
  const [wanted, setOffset] = useState(0);
  const offset = wanted < props.rows.length ? wanted : 0;
  if (props.rows.length === 0) return <Note>{props.empty}</Note>;
  return (
    <>
      <Table head={props.head}>{props.rows.slice(offset, offset + PAGE_ROWS).map(props.children)}</Table>
      <Pager offset={offset} total={props.rows.length} onMove={setOffset} />
    </>
  );
}
