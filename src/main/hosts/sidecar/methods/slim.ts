import type { PlanArgs } from "../../../../common/delivery.js";
import type { RequestReport } from "../../../lanes/slim/delivery/delivery.js";
import type { Schemas } from "../../../lanes/slim/delivery/plan.js";
import type { Methods, Reply, Request } from "../method.js";

interface OnCatalogue {
  catalogue: string;
}

/** Answers with no fields for a catalogue that it does not hold, and the plugin then sends it as the body. */
async function withCatalogue(
  id: string,
  { engine, body }: Request,
  work: (catalogue: Schemas) => Promise<unknown>,
): Promise<Reply> {
  const tools = body.length ? JSON.parse(new TextDecoder().decode(body)) : undefined;
  const catalogue = engine.lanes.slim.delivery.catalogue(id, tools);
  return { fields: catalogue ? await work(catalogue) : null };
}

export const slimMethods: Methods = {
  async "slim.expect"(fields: { prompt: string; entry: string }, { engine }) {
    await engine.lanes.slim.expectPrompt(fields);
    return undefined;
  },

  "slim.plan": (fields: PlanArgs & OnCatalogue, request) =>
    withCatalogue(fields.catalogue, request, (catalogue) => request.engine.lanes.slim.delivery.plan(catalogue, fields)),

  "slim.find": (fields: { query: string; entry: string } & OnCatalogue, request) =>
    withCatalogue(fields.catalogue, request, (catalogue) => request.engine.lanes.slim.delivery.find(catalogue, fields)),

  "slim.record"(report: RequestReport, { engine }) {
    engine.lanes.slim.delivery.record(report);
    return undefined;
  },
};
