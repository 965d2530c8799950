import { existsSync } from "node:fs";
import { megabytes } from "../../../common/numbers.js";
import { packageVersion } from "../../../common/package.js";
import type { Engine } from "../../engine.js";
import { readIndexStatuses } from "../../lanes/search/index/status.js";
import { describeRequest, describeUsage } from "../../lanes/slim/delivery/status.js";
import { checkModel, locateModel } from "../../runtime/model-files.js";
import { LANE_NAMES } from "../../settings/schema.js";
import { pluginFolder } from "../setup/plugin-files.js";

export type Status = Awaited<ReturnType<typeof readStatus>>;

/** What can be told without starting Hermes. Doctor looks inside it. */
export async function readStatus({ context: { config }, lanes }: Engine, hermesHome: string) {
  const { ledger } = lanes.slim.delivery;
  return {
    version: packageVersion(),
    installed: existsSync(pluginFolder(hermesHome)),
    lanes: LANE_NAMES.map((name) => ({ name, turnedOffBy: config.offSwitch(name) ?? null })),
    model: await checkModel(locateModel(config)),
    indexes: readIndexStatuses(config.home),
    memories: (await lanes.memory.list({ limit: 1 })).total,
    rules: (await lanes.rules.list()).length,
    lastRequest: (await ledger.requests({ limit: 1 }))[0] ?? null,
    usage: (await ledger.usage())[0] ?? null,
  };
}

function describeIndexes({ indexes }: Status): string[] {
  const lines = indexes.flatMap(({ folders }) =>
    folders.map(({ path, state, reason, files, bytes, searches }) =>
      reason
        ? `  ${path}: ${state}, ${reason}`
        : `  ${path}: ${state}, ${files} files, ${megabytes(bytes)}, ${searches} searches`,
    ),
  );
  return lines.length > 0 ? ["Indexed folders:", ...lines] : ["Indexed folders: none"];
}

export function describeStatus(status: Status): string {
  const { version, installed, lanes, model, memories, rules, lastRequest, usage } = status;
  const on = lanes.filter(({ turnedOffBy }) => !turnedOffBy).map(({ name }) => name);
  return [
    `Talaria ${version}, ${installed ? "installed" : "not installed: run `talaria install`"}`,
    `Lanes on: ${on.join(", ") || "none"}`,
    ...lanes.flatMap(({ name, turnedOffBy }) => (turnedOffBy ? `  ${name} is turned off by ${turnedOffBy}` : [])),
    `Model: ${model.state === "ready" ? "ready" : `none, so ranking is by keyword. ${model.reason}`}`,
    `Memories: ${memories}. Rules: ${rules}.`,
    ...describeIndexes(status),
    ...(lastRequest ? describeRequest(lastRequest) : []),
    ...(usage ? describeUsage(usage) : []),
  ].join("\n");
}
