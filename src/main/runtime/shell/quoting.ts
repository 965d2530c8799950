import { isUtf8 } from "node:buffer";

const STRAY_BYTE_BASE = 0xdc00;

function escapeRun(run: string): string {
  const hex = /[\udc80-\udcff]/u.test(run) ? (run.charCodeAt(0) - STRAY_BYTE_BASE).toString(16) : undefined;
  return (hex ?? Buffer.from(run).toString("hex")).replace(/../g, "\\x$&");
}

/** One bash word, in printable ASCII, so that it fits one line and is as long in every locale. */
export function quote(text: string): string {
  return `$'${text.replace(/[\udc80-\udcff]|['\\]|[^ -~\udc80-\udcff]+/gu, escapeRun)}'`;
}

/** Text from bytes held as Latin-1. `quote` turns it back into the same bytes, UTF-8 or not. */
export function fromBytes(latin1: string): string {
  const bytes = Buffer.from(latin1, "latin1");
  if (isUtf8(bytes)) return bytes.toString();
  return latin1.replace(/[\x80-\xff]/g, (byte) => String.fromCharCode(STRAY_BYTE_BASE + byte.charCodeAt(0)));
}

const CONTROLS: Record<string, string> = { a: "\x07", b: "\b", E: "\x1b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

/** The bytes of a value as `export -p` prints it: in "..." or, from bash 4.4 on, maybe in $'...'. */
export function unquote(word: string): string {
  if (word.startsWith('"')) return word.slice(1, -1).replace(/\\(["$\\`\n])/g, "$1");
  return word
    .slice(2, -1)
    .replace(/\\(?:([0-7]{3})|(.))/gs, (_, octal: string | undefined, letter: string) =>
      octal ? String.fromCharCode(Number.parseInt(octal, 8)) : (CONTROLS[letter] ?? letter),
    );
}
