export interface SelectArgs {
  session: string;
  tools: unknown[];
  prompt: string;
  previousReply?: string;
}

export interface Selection {
  listed: string[];
  supplied: string[];
}
