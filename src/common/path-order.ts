import { sep } from "node:path";

/** Text whose characters are the bytes of `text` in UTF-8. ripgrep's output is read in this form. */
export function toBytes(text: string): string {
  return Buffer.byteLength(text) === text.length ? text : Buffer.from(text).toString("latin1");
}

export function fromBytes(bytes: string): string {
  return Buffer.byteLength(bytes) === bytes.length ? bytes : Buffer.from(bytes, "latin1").toString();
}

/** Keys compare as `rg --sort path` orders paths: name by name, byte by byte. */
export function pathKey(pathBytes: string): string {
  return pathBytes.replaceAll(sep, "\0");
}

export function byKey(a: { key: string }, b: { key: string }): number {
  return a.key < b.key ? -1 : Number(a.key > b.key);
}
