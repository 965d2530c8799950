export const TASK_SIZES = ["trivial", "simple", "moderate", "complex"] as const;

export interface TaskLabel {
  label: (typeof TASK_SIZES)[number];
  reason: string;
}

/** A user's message and the assistant's last reply to it. */
export interface Exchange {
  prompt: string;
  reply: string;
}

/** `stated` by a command, `learned` from a message, `imported` from another plugin, or `observed` in the user's style. */
export const RULE_SOURCES = ["stated", "learned", "imported", "observed"] as const;
export type RuleSource = (typeof RULE_SOURCES)[number];

export interface Rule {
  id: string;
  scope: string;
  text: string;
  source: RuleSource;
  /** The surface and the conversation that it came from. */
  platform: string;
  session: string;
  createdAt: number;
  usedAt: number;
}

export const MAX_RULE_CHARS = 300;

/** A rule's key in the replay journal and in traces. */
export function ruleKey(id: string): string {
  return `rule:${id}`;
}
