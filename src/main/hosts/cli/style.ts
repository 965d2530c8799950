import { styleText } from "node:util";

/** Colours text for a terminal. Node's `hasColors` honours NO_COLOR. */
export function paint(colour: "green" | "yellow" | "red", text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(colour, text) : text;
}

/** Lines up rows of cells. */
export function columns(rows: string[][]): string {
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  const line = (row: string[]): string => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ");
  return rows.map((row) => line(row).trimEnd()).join("\n");
}

/** Tells of work that takes a while, on stderr so that it stays out of the result. */
export function progress(text: string): void {
  console.error(text);
}
