export interface Report {
  carried: { from: string; to: string }[];
  left: { from: string; reason: string }[];
}
