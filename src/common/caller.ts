/** Who a turn, a tool call or a chat command comes from. */
export interface Caller {
  /** Hermes's name for the surface: cli, telegram, cron and so on. */
  platform: string;
  sender: string;
  chat: string;
  group: boolean;
  /** A local surface, or a gateway's only allowed user. */
  owner: boolean;
  session: string;
  /** Hermes runs the conversation without memory, as under `--ignore-rules`. */
  isolated?: boolean;
}

/** The entries of Hermes's two files that everyone on the profile shares. */
export const PROFILE_SCOPE = "profile";
export const OWNER_SCOPE = "owner";

export interface Scopes {
  read: string[];
  /** Absent for an isolated caller, and for one with neither a sender nor a chat, whom nothing tells from the next. */
  write?: string;
}

type OwnerSettings = { memory: { owners: readonly string[] } };

/** Whether the plugin or the settings take the sender for the owner, in a group too. */
export function isOwner({ owner, platform, sender }: Caller, { memory: { owners } }: OwnerSettings): boolean {
  const names = [platform, sender && `${platform}:${sender}`].map((name) => name.toLowerCase());
  return owner || owners.some((named) => names.includes(named.toLowerCase()));
}

/** Whose memories, rules and traces a caller may read, and where its own go. */
export function scopesOf(caller: Caller, settings: OwnerSettings): Scopes {
  const { platform, sender, chat, group, isolated } = caller;
  if (isolated) return { read: [] };
  const own = sender || chat ? [[platform, sender, chat].map(encodeURIComponent).join(":")] : [];
  // The owner still reads what was saved in this chat before the settings named them.
  const personal = !group && isOwner(caller, settings) ? [OWNER_SCOPE, ...own] : own;
  return { read: [...personal, PROFILE_SCOPE], write: personal[0] };
}
