import { isDeepStrictEqual } from "node:util";
import type { Document, Pair, ParsedNode } from "yaml";
import { TalariaError } from "../../common/errors.js";
import { replaceFile } from "../runtime/replace-file.js";
import { parseConfig, readConfigText, withPlainLineEnds, yaml } from "./config-file.js";
import { parseSettings } from "./schema.js";

/** A key's new value. `undefined` removes the key. */
export interface Change {
  path: string[];
  value: unknown;
}

function applyChange(document: Document, { path, value }: Change): void {
  const { isCollection, isSeq, isScalar } = yaml();
  if (value === undefined) {
    if (document.hasIn(path)) document.deleteIn(path);
    return;
  }
  if (!isCollection(document.contents)) document.contents = document.createNode({});
  for (let depth = 1; depth < path.length; depth++) {
    const parent = path.slice(0, depth);
    const node = document.getIn(parent, true);
    if (isCollection(node)) {
      node.flow &&= node.items.length > 0;
      continue;
    }
    // An alias becomes a copy, so that the change stays out of the anchor's other users.
    const inherited = parent.reduce((object, key) => object?.[key], document.toJS());
    const made = document.createNode(inherited ?? {});
    if (isScalar(node)) made.commentBefore = node.comment;
    document.setIn(parent, made);
  }
  const old = document.getIn(path, true);
  if (isSeq(old) && Array.isArray(value)) {
    // Items that stay keep their comments.
    const kept = (item: unknown) => old.items.find((node) => isScalar(node) && node.value === item);
    old.items = value.map((item) => kept(item) ?? document.createNode(item));
  } else {
    document.setIn(path, typeof value === "object" ? document.createNode(value) : value);
  }
}

function rewrite(text: string, file: string, changes: Change[]): string {
  const document = parseConfig(text, file);
  for (const change of changes) applyChange(document, change);
  const indent = /^( +)[^\s#]/m.exec(text)?.[1]?.length ?? 2;
  const indentSeq = !/^( *)\S.*:.*\n\1- /m.test(text);
  const written = document.toString({ lineWidth: 0, flowCollectionPadding: false, indent, indentSeq });
  return written === "{}\n" ? "" : written;
}

/** Rewrites one top-level section, and leaves every other byte as it is. */
function rewriteSection(text: string, file: string, key: string, changes: Change[]): string {
  const { contents } = parseConfig(text, file);
  const pairs = (yaml().isMap(contents) ? contents.items : []) as Pair<ParsedNode, ParsedNode | null>[];
  const pair = pairs.findLast((item) => String(item.key) === key);
  if (!pair) return text + (text === "" || text.endsWith("\n") ? "" : "\n") + rewrite("", file, changes);
  const start = pair.key.range[0];
  const lineEnd = text.indexOf("\n", (pair.value ?? pair.key).range[1] - 1);
  const end = lineEnd < 0 ? text.length : lineEnd + 1;
  return text.slice(0, start) + rewrite(text.slice(start, end), file, changes) + text.slice(end);
}

/** The text of config.yaml after `changes` to the top-level section `key`, with comments and order kept. */
export function editedConfig(original: string, file: string, key: string, changes: Change[]): string {
  const mark = original.startsWith("\uFEFF") ? "\uFEFF" : "";
  const text = withPlainLineEnds(original.slice(mark.length));
  const lineEnd = /\r\n?|\n/.exec(original)?.[0] ?? "\n";
  const meaning = (candidate: string): unknown => parseConfig(candidate, file).toJS() ?? {};
  const before = meaning(text);
  if (typeof before !== "object" || Array.isArray(before)) {
    throw new TalariaError("invalid_settings", `${file} does not hold a mapping of settings`);
  }
  const rooted = changes.map(({ path, value }) => ({ path: [key, ...path], value }));
  const wanted = meaning(
    rewrite(yaml().stringify(before, { version: "1.1", aliasDuplicateObjects: false }), file, rooted),
  );
  if (isDeepStrictEqual(wanted, before)) return original;

  // A section cannot be cut out of a file that is in flow style, or that ties it to another by an anchor.
  for (const attempt of [() => rewriteSection(text, file, key, rooted), () => rewrite(text, file, rooted)]) {
    try {
      const edited = attempt();
      if (!isDeepStrictEqual(meaning(edited), wanted)) continue;
      return mark + edited.replaceAll("\n", lineEnd);
    } catch (error) {
      if (!(error instanceof Error)) throw error;
    }
  }
  throw new TalariaError("invalid_settings", `${file}: "${key}" cannot be changed without changing other settings`);
}

export interface ConfigEdit {
  before: string;
  after: string;
}

/** What `editSettings` would write. Paths start below `talaria:`. Throws if the result would be invalid. */
export function planSettings(configFile: string, changes: Change[]): ConfigEdit {
  const before = readConfigText(configFile);
  const after = editedConfig(before, configFile, "talaria", changes);
  parseSettings(parseConfig(after, configFile).toJS()?.talaria);
  return { before, after };
}

export function editSettings(configFile: string, changes: Change[]): ConfigEdit {
  const edit = planSettings(configFile, changes);
  if (edit.after !== edit.before) replaceFile(configFile, edit.after);
  return edit;
}
