import { join } from "node:path";
import { packageRoot } from "../../../common/package.js";
import type { Engine } from "../../engine.js";
import { WORKER_COUNT } from "../../runtime/pool.js";

const OWN_FILE = join(packageRoot, "package.json");

/** For the moments in which the user types: a conversation's tool list is chosen once, at its first message. */
export async function warmUpRanking({ context: { config, embedder }, lanes }: Engine): Promise<void> {
  if (config.isOn("slim") || config.isOn("memory")) embedder.current();
  await lanes.slim.delivery.warm();
}

/** For the moments in which the model first thinks: each tool's first call loads code and starts a process. */
export async function warmUpTools({ lanes, scheduler }: Engine): Promise<void> {
  const reads = Array.from({ length: WORKER_COUNT }, () => lanes.read.readPages([{ path: OWN_FILE }]));
  // A lane that is turned off rejects.
  await Promise.allSettled([
    ...reads,
    lanes.search.search({ pattern: "name", path: OWN_FILE }),
    lanes.shell.run({ session: "warm-up", command: "true", cwd: packageRoot }, { readOnly: true }),
    scheduler.classify("ls -l | head -1"),
  ]);
}
