export interface RememberArgs {
  scope: string;
  text: string;
  id?: string;
}

export interface RecallArgs {
  scope: string;
  prompt: string;
  limit?: number;
}

export interface Recalled {
  id: string;
  text: string;
  score: number;
}
