export function isMostlyLatin(text: string): boolean {
  return text.replace(/\P{sc=Latn}/gu, "").length * 2 >= text.replace(/\P{L}/gu, "").length;
}
