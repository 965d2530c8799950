// What the commands and the dashboard read from a home that has been in use.
import assert from "node:assert/strict";
import { OWNER_SCOPE as scope } from "../../src/common/caller.js";
import { DAY_MS } from "../../src/common/time.js";
import { readStatus } from "../../src/main/hosts/reports/status.js";
import { runAction } from "../../src/main/hosts/steering/dashboard-actions.js";
import { toTrace } from "../../src/main/lanes/trace/to-trace.js";
import * as records from "../../src/main/store/slim-records.js";
import { saveTrace } from "../../src/main/store/trace-table.js";
import { counted, many, service } from "./inputs.js";
import { assertHolds, type Part, type Trial, timed, type World } from "./world.js";

const TURNS = 200;
const TOOLS = 30;
const TURNS_PER_SESSION = 5;
const CALLS_PER_TURN = 10;
const SPAN_MS = 12 * DAY_MS;
const ENTRY = "telegram";
const FAVOURITE = service(3).name;

const TOKENS = { toolTokens: 900, suppliedTokens: 100, systemTokens: 3000, historyTokens: 6000, savedTokens: 7000 };
const BILL = { inputTokens: 500, outputTokens: 80, cacheReadTokens: 9000, cacheWriteTokens: 500, costUsd: 0.01 };
const CALL = { tool: "read_file", lane: "read", nested: false, spilled: false, result: '{"content": "1|text"}' };

const filled = new WeakSet<World>();

/** Each turn has a decision, a trace, and a request for each of its calls. */
async function fillHistory(world: World) {
  const [turns, now] = [TURNS * world.scale, Date.now()];
  const tools = many(TOOLS * world.scale, (at) => service(at).schema);
  if (!filled.has(world)) {
    await world.engine.context.store.write((sql) => {
      records.setCatalogue(sql, { entry: ENTRY, at: now, tools });
      for (let turn = 0; turn < turns; turn++) {
        const at = Math.round(now - SPAN_MS * (1 - turn / turns));
        const event = { at, session: `old-${Math.floor(turn / TURNS_PER_SESSION)}`, entry: ENTRY };
        const request = { ...event, ...TOKENS, ...BILL, model: "scripted", wouldSaveTokens: 0 };
        for (let call = 0; call < CALLS_PER_TURN; call++) records.addRequest(sql, request);
        records.addCalls(sql, request, "", [FAVOURITE, service(turn % tools.length).name]);
        records.addDecision(sql, {
          ...{ ...event, mode: "stable", outcome: "slimmed", chosen: true, ranking: "hybrid", durationMs: 9 },
          ...{ listed: [FAVOURITE], supplied: [], catalogueTools: tools.length },
          scores: many(16, (rank) => ({ name: service(rank).name, score: 1 / (1 + rank) })),
        });
        const trace = toTrace({
          ...{ turn: `turn-${turn}`, scope, session: event.session, platform: ENTRY, startedAt: at, ms: 4000 },
          ...{ end: "completed", task: null, rules: [], memories: [], skipped: [], untracedCalls: 0 },
          ...{ answer: "Done.", context: "" },
          calls: many(CALLS_PER_TURN, (call) => ({
            ...{ ...CALL, startMs: 300 * call, ms: 1 + ((turn + call) % 17) },
            args: { path: [`src/turn-${turn}/file-${call}.go`] },
          })),
        });
        saveTrace(sql, trace);
      }
    });
  }
  filled.add(world);
  return { turns, requests: turns * CALLS_PER_TURN, tools };
}

/** One of the dashboard's queries, and the command that gives the same. */
function query(world: World, action: string, args: object, command: string[]): Omit<Trial, "size" | "check"> {
  return {
    Library: () => timed(() => runAction(world.engine, action, args)),
    Hermes: () => world.dashboard(action, args),
    CLI: () => world.cli([...command, "--json"]),
  };
}

export const reports: Part = {
  async status(world) {
    const { requests } = await fillHistory(world);
    return {
      size: counted(requests, "requests"),
      Library: () => timed(() => readStatus(world.engine, world.home)),
      Hermes: () => world.chat("status"),
      CLI: () => world.cli(["status"]),
      check(text) {
        const [, inJson, inWords] = /"requests":(\d+)|All ([\d,]+) recorded/.exec(text) ?? [];
        assert.ok(Number(inJson ?? inWords?.replaceAll(",", "")) >= requests, text);
      },
    };
  },

  async trace(world) {
    const { turns } = await fillHistory(world);
    return {
      size: `1 of ${counted(turns, "turns")}`,
      ...query(world, "traces", { limit: 1 }, ["trace"]),
      Hermes: () => world.chat("trace"),
      check: (text) => assertHolds(text, `src/turn-${turns - 1}/file-9.go`),
    };
  },

  async advise(world) {
    const { requests } = await fillHistory(world);
    return {
      size: counted(requests, "requests"),
      ...query(world, "advice", {}, ["advise"]),
      check: (text) => assertHolds(text, `Pin ${FAVOURITE} for ${ENTRY}`),
    };
  },

  async "usage of 30 days"(world) {
    const { requests } = await fillHistory(world);
    return {
      size: counted(requests, "requests and calls"),
      ...query(world, "figures", { range: "30d" }, ["usage", "--range", "30d"]),
      check(text) {
        const { usage, latency } = JSON.parse(text).total;
        const reads = latency.find(({ lane }: { lane: string }) => lane === "read");
        assert.ok(usage.requests >= requests && reads.calls >= requests, text);
      },
    };
  },

  async decisions(world) {
    const { turns } = await fillHistory(world);
    return {
      size: `50 of ${counted(turns, "decisions")}`,
      ...query(world, "decisions", { entry: ENTRY }, ["decisions", "--entry", ENTRY, "--limit", "50"]),
      check: (text) => assert.equal(JSON.parse(text).length, 50),
    };
  },

  async "tool index"(world) {
    const { tools } = await fillHistory(world);
    return {
      size: counted(tools.length, "tools"),
      ...query(world, "tools", { entry: ENTRY }, ["index", "--entry", ENTRY]),
      check: (text) => assert.equal(JSON.parse(text).length, tools.length),
    };
  },
};
