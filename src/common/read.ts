export interface ReadArgs {
  path: string;
  offset?: number;
  limit?: number;
}

export interface ReadResult {
  lines: string[];
  totalLines: number;
  truncated: boolean;
}

/** A page as it crosses threads and the wire. */
export interface ReadPage {
  bytes: Uint8Array;
  totalLines: number;
  truncated: boolean;
}
