import type { Advice, Applied } from "../../../common/dashboard.js";
import type { ToolUse } from "../../../common/delivery.js";
import { TalariaError } from "../../../common/errors.js";
import { count } from "../../../common/numbers.js";
import type { Engine } from "../../engine.js";
import type { IndexedTool } from "../../lanes/slim/slim-lane.js";
import { type Change, planSettings } from "../../settings/config-edit.js";
import { resolveProfile } from "../../settings/slim.js";
import { type EntryUse, useByEntry } from "../../store/entry-use.js";
import { applyWithBackup, digestOf, latestUndo } from "./backups.js";
import { configFileOf, diffOf, dryRunChanges, profileChange, type Slim } from "./settings-changes.js";
import { pinChanges, toolsOf } from "./tool-moves.js";

const NEEDED_CONVERSATIONS = 5;
const PIN_SHARE = 0.5;
/** It takes more to show that a tool is not used than that it is. */
const CONVERSATIONS_TO_UNPIN = 20;

interface Evidence extends EntryUse {
  conversations: number;
  called: ToolUse[];
  tools: IndexedTool[];
}

interface Proposal {
  reasons: string[];
  changes: Change[];
}

async function gatherEvidence(engine: Engine): Promise<Evidence[]> {
  const { ledger } = engine.lanes.slim.delivery;
  await ledger.settled();
  const uses = await engine.context.store.read(useByEntry);
  return Promise.all(
    uses.map(async (use) => {
      const { sessions, tools: called } = await ledger.toolUse({ entry: use.entry });
      return { ...use, conversations: sessions, called, tools: await toolsOf(engine, use.entry) };
    }),
  );
}

function proposePins(slim: Slim, { entry, conversations, called, tools }: Evidence): Proposal {
  const shareOf = ({ name }: IndexedTool): number => called.find((use) => use.name === name)?.share ?? 0;
  const pin = tools.filter((tool) => tool.standing === "ranked" && shareOf(tool) >= PIN_SHARE);
  const unpin = tools.filter(
    (tool) => tool.standing === "always" && shareOf(tool) === 0 && conversations >= CONVERSATIONS_TO_UNPIN,
  );
  const callers = (tool: IndexedTool): string =>
    `${Math.round(shareOf(tool) * conversations)} of ${conversations} conversations called it`;
  const names = (chosen: IndexedTool[]): string[] => chosen.map(({ name }) => name);
  return {
    reasons: [
      ...pin.map((tool) => `Pin ${tool.name} for ${entry}: ${callers(tool)}.`),
      ...unpin.map(
        (tool) => `Unpin ${tool.name} for ${entry}: ${callers(tool)}, and it adds about ${count(tool.tokens)} tokens.`,
      ),
    ],
    changes: pinChanges(slim, entry, names(pin), names(unpin)),
  };
}

// The reverse is never advised: a local server may cache prompts and not say so.
function proposeMode(slim: Slim, { entry, cacheReadTokens }: Evidence): Proposal[] {
  if (resolveProfile(slim, entry).mode !== "per_turn" || cacheReadTokens === 0) return [];
  const reason = `Use stable mode for ${entry}: its provider caches prompts, and per_turn resets that cache.`;
  return [{ reasons: [reason], changes: [profileChange(slim, entry, "mode", "stable")] }];
}

function proposeEndOfDryRun(slim: Slim, evidence: Evidence[]): Proposal[] {
  const tried = evidence.filter((use) => use.wouldSaveTokens > 0 && resolveProfile(slim, use.entry).dry_run);
  if (tried.length === 0) return [];
  const saved = tried.reduce((sum, use) => sum + use.wouldSaveTokens, 0);
  const entries = tried.map(({ entry }) => entry);
  const reason = `End the dry run: slimming would have saved about ${count(saved)} schema tokens on ${entries.join(", ")}.`;
  return [{ reasons: [reason], changes: dryRunChanges(slim, false, entries) }];
}

async function advise(engine: Engine): Promise<Proposal & { advice: Advice }> {
  const evidence = await gatherEvidence(engine);
  const { slim } = engine.context.config.settings;
  const enough = evidence.filter(({ conversations }) => conversations >= NEEDED_CONVERSATIONS);
  const proposals = [
    ...proposeEndOfDryRun(slim, enough),
    ...enough.flatMap((use) => [proposePins(slim, use), ...proposeMode(slim, use)]),
  ];
  const reasons = proposals.flatMap((proposal) => proposal.reasons);
  const changes = proposals.flatMap((proposal) => proposal.changes);
  const advice = {
    dryRun: resolveProfile(slim).dry_run,
    entries: evidence.map(({ entry, conversations, wouldSaveTokens }) => ({ entry, conversations, wouldSaveTokens })),
    neededConversations: NEEDED_CONVERSATIONS,
    reasons,
    diff: diffOf(planSettings(configFileOf(engine), changes)),
    id: digestOf(JSON.stringify(changes)),
    undoable: latestUndo(engine)?.backup ?? null,
  };
  return { reasons, changes, advice };
}

/** Settings that the recorded conversations speak for. It changes nothing. */
export async function readAdvice(engine: Engine): Promise<Advice> {
  return (await advise(engine)).advice;
}

/** With the `id` of advice that was shown, it refuses to apply any other. */
export async function applyAdvice(engine: Engine, id?: string): Promise<Applied> {
  const { advice, changes } = await advise(engine);
  if (id !== undefined && id !== advice.id) {
    throw new TalariaError("invalid_argument", "The advice has changed since it was shown. Look at it again");
  }
  return applyWithBackup(engine, "the recommended settings", changes);
}

export function startDryRun(engine: Engine): Applied {
  return applyWithBackup(engine, "the start of the dry run", dryRunChanges(engine.context.config.settings.slim, true));
}
