/** At most `maxChars` of `text`, ending in an ellipsis if some is cut, and never in half a character. */
export function clip(text: string, maxChars: number): string {
  return text.length <= maxChars ? text : `${text.slice(0, maxChars - 1).replace(/\p{Cs}$/u, "")}…`;
}
