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
}
