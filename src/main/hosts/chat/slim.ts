import { type Caller, isOwner } from "../../../common/caller.js";
import type { Engine } from "../../engine.js";
import { describeRequest, describeUsage } from "../../lanes/slim/delivery/status.js";
import { editSettings } from "../../settings/config-edit.js";
import { configFileOf, dryRunChanges } from "../steering/settings-changes.js";
import type { ChatCommands } from "./chat-command.js";

function stateOf({ context, lanes }: Engine, entry: string): string {
  const { enabled, mode, dry_run } = lanes.slim.settingsFor(entry);
  const offSwitch = context.config.offSwitch("slim") ?? (enabled ? undefined : "this entry point's profile");
  if (offSwitch) return `Tool slimming is turned off by ${offSwitch}.`;
  return `Tool slimming is on, in ${mode} mode${dry_run ? ", as a dry run" : ""}.`;
}

async function status(_words: string[], engine: Engine, caller: Caller): Promise<string> {
  const { ledger } = engine.lanes.slim.delivery;
  const [request] = caller.session ? await ledger.requests({ session: caller.session, limit: 1 }) : [];
  const owner = isOwner(caller, engine.context.config.settings);
  const [usage] = owner && !caller.group ? await ledger.usage() : [];
  return [
    stateOf(engine, caller.platform),
    ...(request ? describeRequest(request) : ["This conversation has made no request yet."]),
    ...(usage ? describeUsage(usage) : []),
    ...(ledger.fault && owner ? [`The latest records were lost: ${ledger.fault}`] : []),
  ].join("\n");
}

async function select(words: string[], { lanes, context }: Engine, caller: Caller): Promise<string> {
  const entry = caller.platform;
  if (words.length === 0) return "Give a prompt to try: /talaria select find flights to Oslo";
  const seen = await lanes.slim.delivery.ledger.catalogue(entry);
  if (!seen || (seen.entry !== entry && !isOwner(caller, context.config.settings)))
    return "No tools have been seen here yet. Send a message first.";
  const { listed, scores } = await lanes.slim.decide({ tools: seen.tools, prompt: words.join(" "), entry });
  const scoreOf = new Map(scores.map(({ name, score }) => [name, ` (${score.toFixed(2)})`]));
  const lines = listed.map((name) => `  ${name}${scoreOf.get(name) ?? ""}`);
  return [`A new conversation would list ${listed.length} of ${seen.tools.length} tools:`, ...lines].join("\n");
}

async function dryRun(words: string[], engine: Engine, caller: Caller): Promise<string> {
  const { platform } = caller;
  const { settings } = engine.context.config;
  const word = words.join(" ").toLowerCase();
  if (word !== "on" && word !== "off") return `${stateOf(engine, platform)} To change it: /talaria dry-run on|off`;
  if (!isOwner(caller, settings)) return "Only the owner can change Talaria's settings.";
  editSettings(configFileOf(engine), dryRunChanges(settings.slim, word === "on", [platform]));
  return `Dry run is ${word} for new conversations. This one keeps its tool list, and so its prompt cache.`;
}

export const slimCommands: ChatCommands = {
  status: { usage: "status", run: status },
  select: { usage: "select PROMPT", run: select },
  "dry-run": { usage: "dry-run on|off", run: dryRun },
};
