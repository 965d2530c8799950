export interface SearchArgs {
  pattern: string;
  path: string;
  glob?: string;
  context?: number;
  offset?: number;
  limit?: number;
}

export interface SearchResult {
  matches: { path: string; line: number; text: string }[];
  truncated: boolean;
}
