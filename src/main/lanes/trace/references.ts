const MAX_REFERENCES = 100;
const MAX_PATH_CHARS = 400;
const MAX_URL_CHARS = 2000;

const URL_IN_TEXT = /\bhttps?:\/\/(?:[^\s<>"'`\]|*，。、）」]|\*{3})+/g;
// What the plugin cut or masked cannot be compared with what the calls saw.
const ALTERED = /…|\*{3}|\.{3}./;
const TOKEN = /[\p{L}\p{N}_.…~@+:\\/-]+/gu;
const EXTENSION = /[^./\\]\.[A-Za-z][A-Za-z\d]{0,7}$/;
// Without a folder, `a.b` is as likely a method or a host, so only these count as files.
const FILE_NAME =
  /[^.]\.(tsx?|[cm]?jsx?|py|rs|go|java|kt|rb|php|c|h|cpp|cs|swift|sh|sql|md|txt|jsonl?|ya?ml|toml|ini|cfg|xml|html|css|csv|pdf|docx|xlsx|png|jpe?g|svg|lock)$/;
const PRODUCT_NAME = /(^|\/)(node|next|nuxt|vue|react|express|three|d3|chart|nest)\.js$|^(res|response|r)\.json$/i;

export interface Reference {
  kind: "file" | "url";
  text: string;
}

function isPath(token: string): boolean {
  if (ALTERED.test(token) || PRODUCT_NAME.test(token)) return false;
  if (/^(~|\.{1,2}|[A-Za-z]:)[/\\]./.test(token) || /^\/[^/]+\/[^/]/.test(token)) return /\p{L}/u.test(token);
  return /[/\\]/.test(token) ? EXTENSION.test(token) : FILE_NAME.test(token);
}

function withoutClosingMarks(url: string): string {
  // A bracket belongs to the URL only as one of a pair.
  let kept = /^(?:[^()]|\([^()]*\))*/.exec(url)?.[0] ?? url;
  while (/[.,;:!?]/.test(kept.slice(-1))) kept = kept.slice(0, -1);
  return kept;
}

/** The paths and URLs that an answer names. */
export function referencesIn(answer: string): Reference[] {
  // Chinese and Japanese put no space between a path and the words around it.
  const text = answer.replace(/(?<=[!-.0-~])[\u3040-\u9fff]|[\u3040-\u9fff](?=\w)/g, " ");
  const urls = (text.match(URL_IN_TEXT) ?? [])
    .filter((url) => url.length <= MAX_URL_CHARS && !ALTERED.test(url))
    .map(withoutClosingMarks);
  const paths = (text.replace(URL_IN_TEXT, " ").match(TOKEN) ?? [])
    .filter((token) => token.length <= MAX_PATH_CHARS)
    .map((token) => token.replace(/[.:]+$/, "").replace(/(:\d+(-\d+)?)+$/, ""))
    .filter(isPath);
  return [
    ...[...new Set(urls)].map((url) => ({ kind: "url" as const, text: url })),
    ...[...new Set(paths)].map((path) => ({ kind: "file" as const, text: path })),
  ].slice(0, MAX_REFERENCES);
}

/** Text in which a reference may have been seen. Results are JSON, so their escapes are undone. */
export class Evidence {
  readonly #text: string;

  constructor(texts: string[]) {
    this.#text = texts.join("\n").replace(/\\([nt"\\/])/g, (_, escaped) => (/[\\/]/.test(escaped) ? escaped : " "));
  }

  /** A path counts when a call saw it relative to a folder that was seen too. */
  shows({ kind, text }: Reference, folders: Evidence = this): boolean {
    if (kind === "url") return this.#has(text.replace(/^https?:\/\/|\/?(#.*)?$/g, ""));
    const path = text.replace(/^(\.|~)\/|\/$/g, "");
    if (this.#has(path)) return true;
    return [...path.matchAll(/(?<=.)[/\\]/g)].some(
      ({ index }) => this.#has(path.slice(index + 1), /[\w./\\-]/) && folders.#has(path.slice(0, index)),
    );
  }

  #has(name: string, joinsBefore = /[\w-]/): boolean {
    for (let at = this.#text.indexOf(name); at >= 0 && name; at = this.#text.indexOf(name, at + 1)) {
      const before = name.startsWith("/") ? "" : this.#text.charAt(at - 1);
      if (!joinsBefore.test(before) && !/\w/.test(this.#text.charAt(at + name.length))) return true;
    }
    return false;
  }
}
