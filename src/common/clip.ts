/** At most `maxChars` of `text`, ending in an ellipsis if some is cut, and never in half a character. */
export function clip(text: string, maxChars: number): string {
  return text.length <= maxChars ? text : `${text.slice(0, maxChars - 1).replace(/\p{Cs}$/u, "")}…`;
}

/** A long message is mostly something pasted, with the request before or after it. */
export function ends(text: string, maxChars: number): string {
  return text.length <= maxChars ? text : `${text.slice(0, maxChars / 2)}\n${text.slice(-maxChars / 2)}`;
}
