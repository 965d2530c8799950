import { join } from "node:path";
import { packageRoot } from "../../../common/package.js";
import type { Engine } from "../../engine.js";
import { detectRules } from "../../lanes/rules/detect.js";
import { WORKER_COUNT } from "../../runtime/pool.js";

const OWN_FILE = join(packageRoot, "package.json");
const MESSAGE =
  "Always answer briefly. Now find out why the parser drops the last item of a list, and add a test for it.";
const TOOL = { type: "function", function: { name: "sample", description: MESSAGE } };
// V8 optimizes the model's code only once it has run for a while, and it is a third as fast until then.
const ENCODINGS_UNTIL_OPTIMIZED = 2;

/** For the moments in which the user types: a conversation's tool list is chosen once, at its first message. */
export async function warmUpRanking({ context: { config, embedder }, lanes }: Engine): Promise<void> {
  const loading = config.isOn("slim") || config.isOn("memory") ? embedder.load() : undefined;
  if (config.isOn("slim")) await lanes.slim.browse({ tools: [TOOL] });
  await lanes.slim.delivery.warm();
  if (config.isOn("rules")) detectRules(MESSAGE);
  if (config.isOn("task")) await lanes.task.label({ prompt: MESSAGE, history: [] });
  await (await loading)?.embedDocuments(Array(ENCODINGS_UNTIL_OPTIMIZED).fill(MESSAGE));
}

/** For the moments in which the model first thinks: each tool's first call loads code and starts a process. */
export async function warmUpTools({ lanes, scheduler }: Engine): Promise<void> {
  // Calls that overlap each need a worker, or a shell to start ripgrep.
  const batch = Array.from({ length: WORKER_COUNT }).flatMap(() => [
    lanes.read.readPages([{ path: OWN_FILE }]),
    lanes.search.search({ pattern: "name", path: OWN_FILE }),
  ]);
  // A lane that is turned off rejects.
  await Promise.allSettled([
    ...batch,
    lanes.shell.run({ session: "warm-up", command: "true", cwd: packageRoot }, { readOnly: true }),
    scheduler.classify("ls -l | head -1"),
  ]);
}
