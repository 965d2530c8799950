import type { Actions, Health } from "../common/dashboard.js";
import { fetchJSON, useEffect, useState } from "./sdk.js";

type Routes = Actions & { health(args: Record<string, never>): Health };
type Args<Name extends keyof Routes> = Parameters<Routes[Name]>[0];
type Result<Name extends keyof Routes> = ReturnType<Routes[Name]>;

export interface Loaded<Data> {
  data?: Data;
  error?: string;
}

const CHANGED = "talaria:changed";

/** Makes everything on the page load again. */
export function refresh(): void {
  window.dispatchEvent(new Event(CHANGED));
}

function reasonOf(error: Error): string {
  try {
    const { detail } = JSON.parse(error.message.replace(/^\d+: /, ""));
    return typeof detail === "string" ? detail : error.message;
  } catch {
    return `The dashboard did not answer: ${error.message}`;
  }
}

export async function ask<Name extends keyof Routes>(action: Name, args: Args<Name>): Promise<Result<Name>> {
  // The SDK does not tell the chosen profile. Hermes puts it in the address, but only after a page's own effects.
  await new Promise((resolve) => setTimeout(resolve));
  const query = new URLSearchParams({ profile: new URLSearchParams(location.search).get("profile") ?? "" });
  return fetchJSON(`/api/plugins/talaria/${action}?${query}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(args),
  });
}

/** The answer to a question. It stays through a refresh, but never stands in for the answer to another question. */
export function useAnswer<Name extends keyof Routes>(action: Name, args: Args<Name>): Loaded<Result<Name>> {
  const question = JSON.stringify(args);
  const [loaded, setLoaded] = useState<Loaded<Result<Name>> & { question?: string }>({});
  useEffect(() => {
    let latest = 0;
    const load = async (): Promise<void> => {
      const turn = ++latest;
      const answer = await ask(action, JSON.parse(question)).then(
        (data) => ({ data }),
        (error) => ({ error: reasonOf(error) }),
      );
      if (turn === latest) setLoaded({ ...answer, question });
    };
    void load();
    window.addEventListener(CHANGED, load);
    return () => {
      latest++;
      window.removeEventListener(CHANGED, load);
    };
  }, [action, question]);
  return loaded.question === question ? loaded : {};
}

export interface Changer extends Loaded<string> {
  busy: boolean;
  /** Runs a change, which gives the words that confirm it, and then refreshes the page. */
  run(change: () => Promise<string>): void;
}

export function useChange(): Changer {
  const [state, setState] = useState<Omit<Changer, "run">>({ busy: false });
  const run = (change: () => Promise<string>): void => {
    setState((before) => ({ ...before, busy: true }));
    change()
      .then(
        (data) => setState({ data, busy: false }),
        (error) => setState({ error: reasonOf(error), busy: false }),
      )
      .finally(refresh);
  };
  return { ...state, run };
}
