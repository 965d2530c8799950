/** About what the model reads of a text, and a third of a turn's block. */
const MAX_PASSAGE_CHARS = 500;
/** Paragraphs, lines, sentences and words. Each cut keeps every character. */
const CUTS = [/(?<=\n\n)/, /(?<=\n)/, /(?<=[.!?] |[。！？।])/, /(?<= )/];

function cut(text: string, level: number): string[] {
  if (text.length <= MAX_PASSAGE_CHARS) return [text];
  const boundary = CUTS[level];
  if (!boundary) return text.match(new RegExp(`.{1,${MAX_PASSAGE_CHARS / 2}}`, "gsu")) ?? [];
  const pieces = text.split(boundary).flatMap((piece) => cut(piece, level + 1));
  // A writer keeps one fact to a paragraph or a line, but needs several sentences for it.
  if (level < 2) return pieces;
  const joined: string[] = [];
  for (const piece of pieces) {
    const fits = (joined.at(-1)?.length ?? MAX_PASSAGE_CHARS) + piece.length <= MAX_PASSAGE_CHARS;
    joined.push(fits ? joined.pop() + piece : piece);
  }
  return joined;
}

/** Pieces that join up to the entry. Hermes takes no `§` with spaces around it for a delimiter, but its writer did. */
function toPieces(entry: string): string[] {
  return entry.split(/(^[^\S\n]*§[^\S\n]*$\n?)/m).flatMap((part) => cut(part, 0));
}

/** A file written by hand may be one long entry. Its parts are recalled one by one. */
export function toPassages(entry: string): string[] {
  return toPieces(entry)
    .map((piece) => piece.trim())
    .filter((passage) => passage !== "" && passage !== "§");
}

export function withoutPassages(entry: string, gone: ReadonlySet<string>): string {
  const rest = toPieces(entry)
    .filter((piece) => !gone.has(piece.trim()))
    .join("")
    .trim();
  return toPassages(rest).length > 0 ? rest : "";
}
