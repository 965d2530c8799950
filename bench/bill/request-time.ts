import { compare, ms, printTable } from "../support/compare.js";
import { type BenchHermes, startHermes } from "../support/hermes.js";

const IDENTITY_MIDDLEWARE = `
from hermes_cli.plugins import get_plugin_manager
get_plugin_manager()._middleware["llm_request"] = [lambda request, **_: {"request": request}]`;

// Times Hermes's own steps from the conversation to the provider's SDK, and the step that takes the reply in.
const TIME_REQUEST = `
import time, types
from hermes_cli.middleware import apply_llm_request_middleware, run_llm_execution_middleware
running = agent(session)
messages = [{"role": "system", "content": running._cached_system_prompt}, *histories[session][:-1]]
if new_turn:
    running._current_turn_id += "."
reply = types.SimpleNamespace(content="done", tool_calls=None)
started = time.perf_counter()
request = apply_llm_request_middleware(running._build_api_kwargs(messages)).payload
run_llm_execution_middleware(request, lambda _: reply, turn_id=running._current_turn_id)
running._build_assistant_message(reply, "stop")
result = (time.perf_counter() - started) * 1000`;

const TIME_ROUND = `
model.script([call("todo")], "done")
hermes.turn("Show the todo list", session)
hermes.run("del histories[session][-4:]", session=session)
result = (model.received_at[-1] - model.answered_at[-2]) * 1000`;

// One real turn, then copies of it.
const CONVERSE = `
import json
model.script([call("todo")], "A reply. " * 60)
messages = json.dumps(hermes.turn("Show the todo list", session, tool_delay=0)["messages"])
copies = [json.loads(messages.replace("call_", f"call_{number}_")) for number in range(turns - 1)]
hermes.run("histories[session] += sum(copies, [])", session=session, copies=copies)`;

/** The time that slimming and replay add to a model request, beside a request middleware that changes nothing. */
export async function printRequestTime(model: object): Promise<void> {
  const quiet = { memory: { nudge_interval: 0 }, skills: { creation_nudge_interval: 0 } };
  const others = Object.fromEntries(["memory", "rules", "task", "trace"].map((lane) => [lane, { enabled: false }]));
  const config = { ...quiet, talaria: { ...others, model, slim: { deadline_ms: 60_000 } } };
  const stock = await startHermes({ plugin: false, config: quiet });
  const middleware = await startHermes({ plugin: false, config: quiet });
  const talaria = await startHermes({ config });
  await middleware.inside(IDENTITY_MIDDLEWARE);
  const rows: Record<string, string | number>[] = [];
  for (const turns of [5, 50]) {
    const session = `s${turns}`;
    for (const hermes of [stock, middleware, talaria]) await hermes.outside(CONVERSE, { session, turns });
    await talaria.inside("plugin('sidecar').call('settled')");
    const steps = {
      "build a request": (hermes: BenchHermes) => hermes.inside<number>(TIME_REQUEST, { session, new_turn: false }),
      "build a turn's first request": (hermes: BenchHermes) =>
        hermes.inside<number>(TIME_REQUEST, { session, new_turn: true }),
      "from a tool call to the next request": (hermes: BenchHermes) => hermes.outside<number>(TIME_ROUND, { session }),
    };
    for (const [step, time] of Object.entries(steps)) {
      const contenders = { stock: () => time(stock), middleware: () => time(middleware), talaria: () => time(talaria) };
      const timings = Object.entries(await compare(contenders, { rounds: 9, warmupRounds: 1 }));
      rows.push({
        step,
        messages: 4 * turns,
        ...Object.fromEntries(timings.map(([name, t]) => [name, ms(t.medianMs)])),
      });
    }
  }
  await Promise.all([stock.close(), middleware.close(), talaria.close()]);
  printTable("Time in a model request (median ms)", rows);
}
