import type { ReportedCall, StoredTrace, TurnReport } from "../../../common/trace.js";
import { outcomeOf, resultFields } from "./outcome.js";
import { Evidence, type Reference, referencesIn } from "./references.js";
import { forShowing } from "./secrets.js";
import { uncertaintyOf } from "./uncertainty.js";

const MAX_SOURCES = 200;

function sourcesOf({ tool, args }: ReportedCall, fields: Record<string, unknown>): Reference[] {
  const changed = [fields.files_modified, fields.files_created].flat().filter((path) => typeof path === "string");
  // The path of a search is where it looked, and not what it found.
  const named = tool === "search_files" ? [] : [...(args.path ?? []), ...(args.file_path ?? [])];
  return [
    ...(named.length > 0 ? named : changed).map((text) => ({ kind: "file" as const, text })),
    ...[...(args.url ?? []), ...(args.urls ?? [])].map((text) => ({ kind: "url" as const, text })),
  ];
}

/** Judges what happened in a turn, and drops the results, the answer and the context. */
export function toTrace(report: TurnReport): StoredTrace {
  const { answer, context, ...facts } = report;
  const sources: Reference[] = [];
  const found: string[] = [];
  const missed: string[] = [];
  const calls = report.calls.map((call) => {
    const { args, result, spilled: _, ...timing } = call;
    const fields = resultFields(result);
    const outcome = outcomeOf(call, fields);
    const values = Object.values(args).flat();
    const worked = outcome === "ok" || outcome === "truncated";
    if (worked) sources.push(...sourcesOf(call, fields));
    (worked ? found : missed).push(...values, result ?? "");
    return { ...timing, target: forShowing(values.join(" ")), outcome };
  });

  const unseen: string[] = [];
  const references = referencesIn(answer);
  if (references.length > 0) {
    const byCalls = new Evidence(found);
    const anywhere = new Evidence([context, ...found, ...missed]);
    const named = new Evidence(sources.map(({ text }) => text));
    for (const reference of references) {
      if (named.shows(reference, anywhere)) continue;
      if (byCalls.shows(reference, anywhere)) sources.push(reference);
      else if (!anywhere.shows(reference)) unseen.push(forShowing(reference.text));
    }
  }
  const listed = (wanted: Reference["kind"]) =>
    [...new Set(sources.filter(({ kind }) => kind === wanted).map(({ text }) => forShowing(text)))].slice(
      0,
      MAX_SOURCES,
    );
  return {
    ...facts,
    calls,
    files: listed("file"),
    urls: listed("url"),
    uncertainty: uncertaintyOf(report, calls, unseen),
  };
}
