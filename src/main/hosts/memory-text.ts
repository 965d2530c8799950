import type { Memory } from "../../common/memory.js";

/** One line for a person to read. Control characters could repaint a terminal or pass for other lines. */
export function describeMemory({ id, savedAt, source, scope, text }: Memory, { withScope = true } = {}): string {
  const place = [withScope && scope, source !== "store" && source].filter(Boolean).join(", ");
  const fields = [id, new Date(savedAt).toISOString().slice(0, 10), place && `(${place})`, text];
  return fields
    .filter(Boolean)
    .join(" ")
    .replace(/[\s\p{Cc}]+/gu, " ");
}

export function countOf(count: number): string {
  return `${count} ${count === 1 ? "memory" : "memories"}`;
}
