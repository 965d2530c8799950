import { isDeepStrictEqual } from "node:util";
import { closest } from "fastest-levenshtein";
import * as v from "valibot";
import { type MovedTool, TOOL_MOVES, type ToolMove } from "../../../common/dashboard.js";
import { TalariaError } from "../../../common/errors.js";
import { validate } from "../../../common/validate.js";
import type { Engine } from "../../engine.js";
import type { IndexedTool } from "../../lanes/slim/slim-lane.js";
import { type Change, editSettings } from "../../settings/config-edit.js";
import { readSettingsSection } from "../../settings/config-file.js";
import { resolveProfile } from "../../settings/slim.js";
import {
  configFileOf,
  diffOf,
  leavingNoEmptyParent,
  profileChange,
  profileName,
  type Slim,
} from "./settings-changes.js";

const moveArgs = v.object({
  entry: v.pipe(v.string(), v.regex(/^[a-z\d][\w.-]{0,63}$/i, "expected an entry point, such as cli"), v.toLowerCase()),
  tool: v.pipe(v.string(), v.trim(), v.nonEmpty("expected a tool's name"), v.maxLength(256)),
  move: v.picklist(TOOL_MOVES),
});

const includes = (names: string[], tool: string): boolean =>
  names.some((name) => name.toLowerCase() === tool.toLowerCase());

function edited(names: string[], add: string[], remove: string[]): string[] {
  return [...names.filter((name) => !includes(remove, name)), ...add.filter((name) => !includes(names, name))];
}

/** A profile's list of pins replaces the inherited one, so it is written whole, and dropped once the two are equal. */
export function pinChanges(slim: Slim, entry: string, pin: string[], unpin: string[]): Change[] {
  const { [profileName(slim, entry)]: _, ...others } = slim.profiles;
  const [now, inherited] = [resolveProfile(slim, entry), resolveProfile({ ...slim, profiles: others }, entry)];
  return (["always_include", "never_defer"] as const).flatMap((key) => {
    const names = edited(now[key], key === "always_include" ? pin : [], unpin);
    if (isDeepStrictEqual(names, now[key])) return [];
    const isInherited = isDeepStrictEqual(names.toSorted(), inherited[key].toSorted());
    return profileChange(slim, entry, key, isInherited ? undefined : names);
  });
}

function ownBlocks(slim: Slim, entry: string): string[] {
  return slim.profiles[profileName(slim, entry)]?.always_exclude ?? [];
}

function blockChanges(slim: Slim, entry: string, block: string[], unblock: string[]): Change[] {
  const names = edited(ownBlocks(slim, entry), block, unblock);
  if (isDeepStrictEqual(names, ownBlocks(slim, entry))) return [];
  return [profileChange(slim, entry, "always_exclude", names.length > 0 ? names : undefined)];
}

const CHANGES: Record<ToolMove, (slim: Slim, entry: string, tools: string[]) => Change[]> = {
  pin: (slim, entry, tools) => [...pinChanges(slim, entry, tools, []), ...blockChanges(slim, entry, [], tools)],
  unpin: (slim, entry, tools) => pinChanges(slim, entry, [], tools),
  block: (slim, entry, tools) => blockChanges(slim, entry, tools, []),
  unblock: (slim, entry, tools) => blockChanges(slim, entry, [], tools),
};

/** The tools that an entry point last had. None if it has not been used. */
export async function toolsOf({ lanes: { slim } }: Engine, entry: string): Promise<IndexedTool[]> {
  const seen = await slim.delivery.ledger.catalogue(entry);
  return seen?.entry === entry ? slim.browse({ tools: seen.tools, entry }) : [];
}

/** Pins, blocks or releases a tool for one entry point's new conversations. */
export async function moveTool(engine: Engine, args: v.InferInput<typeof moveArgs>): Promise<MovedTool> {
  const { entry, tool: named, move } = validate(moveArgs, args);
  const among = (tools: IndexedTool[]) => tools.find(({ name }) => includes([name], named));
  const tools = await toolsOf(engine, entry);
  const known = among(tools);
  const tool = known?.name ?? named;
  const { slim } = engine.context.config.settings;
  const changes = CHANGES[move](slim, entry, [tool]);

  // A tool that is gone can still be taken off a list.
  const isCleanUp = move.startsWith("un") && changes.length > 0;
  if (!known && tools.length > 0 && !isCleanUp) {
    const names = tools.map(({ name }) => name);
    throw new TalariaError("not_found", `${entry} has no tool ${named}. Did you mean "${closest(named, names)}"?`);
  }
  if (known?.standing === "excluded" && ["pin", "unblock"].includes(move) && !includes(ownBlocks(slim, entry), tool)) {
    const keys = "always_exclude, disabled_toolsets, include_mcp_tools and include_native_tools";
    throw new TalariaError("invalid_settings", `${tool} is blocked by a wider setting. See ${keys} under talaria.slim`);
  }
  const file = configFileOf(engine);
  const edit = editSettings(file, leavingNoEmptyParent(readSettingsSection(file), changes));
  return { tool, entry, standing: among(await toolsOf(engine, entry))?.standing ?? null, diff: diffOf(edit) };
}
