import type { Tool } from "../../common/slim.js";

const MAX_DESCRIPTION_CHARACTERS = 16_000;
const MAX_SCHEMA_DEPTH = 6;
const SUMMARY_CHARACTERS = 160;
const SENTENCE_END = /(?<=[.!?])\s+|(?<=[。！？])|\n+/;
/** A sentence that this many tools share describes their server, and tells none of them apart. */
const BOILERPLATE_TOOLS = 4;

/** What a tool says about itself, field by field. */
export interface ToolText {
  name: string;
  /** The name without its server's prefix. */
  ownName: string;
  toolset: string;
  summary: string;
  details: string[];
  boilerplate: string;
  parameterNames: string[];
  parameterText: string[];
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}

function addParameters(schema: unknown, text: ToolText, depth: number): void {
  if (!isRecord(schema) || depth > MAX_SCHEMA_DEPTH) return;
  const { description, properties, items, anyOf, oneOf, allOf, $defs } = schema;
  const words = [description, schema.enum].flat().filter((value) => typeof value === "string");
  if (words.length > 0) text.parameterText.push(words.join(" ").slice(0, MAX_DESCRIPTION_CHARACTERS));
  if (isRecord(properties)) for (const name in properties) text.parameterNames.push(name);
  const children = [properties, anyOf, oneOf, allOf, $defs].filter(isRecord).flatMap(Object.values);
  for (const child of [items, ...children]) addParameters(child, text, depth + 1);
}

/** Hermes names a server's tool after its toolset: `mcp-my-server` has `mcp_my_server_get`. */
function withoutServer(name: string, toolset: string): string {
  const parts = toolset.match(/[a-z0-9]+/gi) ?? [];
  return (parts.length > 1 && name.replace(new RegExp(`^${parts.join("[-_]+")}[-_]+`, "i"), "")) || name;
}

export function describeTools(tools: readonly Tool[]): ToolText[] {
  const sentencesOf = tools.map((tool) => [
    ...new Set((tool.function.description ?? "").slice(0, MAX_DESCRIPTION_CHARACTERS).split(SENTENCE_END)),
  ]);
  const sharers = new Map<string, number>();
  for (const sentence of sentencesOf.flat()) sharers.set(sentence, (sharers.get(sentence) ?? 0) + 1);
  const isOwn = (sentence: string): boolean => (sharers.get(sentence) ?? 0) < BOILERPLATE_TOOLS;

  return tools.map(({ function: { name, parameters }, toolset }, position) => {
    const sentences = (sentencesOf[position] ?? []).filter((sentence) => sentence.trim());
    const details = sentences.filter(isOwn);
    let summary = details.shift() ?? "";
    while (details[0] && summary.length + details[0].length < SUMMARY_CHARACTERS) summary += ` ${details.shift()}`;
    const text: ToolText = {
      name,
      ownName: withoutServer(name, toolset ?? ""),
      toolset: toolset ?? "",
      summary,
      details,
      boilerplate: sentences.filter((sentence) => !isOwn(sentence)).join(" "),
      parameterNames: [],
      parameterText: [],
    };
    addParameters(parameters, text, 0);
    return text;
  });
}

function spaced(identifier: string): string {
  return identifier
    .replace(/(?<=\p{Ll})(?=\p{Lu})|[-_.]+/gu, " ")
    .replace(/\bmcp\b/gi, "")
    .trim();
}

/** The texts to embed for a tool: what it is, then the rest of what it says. */
export function passagesOf(text: ToolText): [summary: string, details: string] {
  const details = [...text.details, ...text.parameterText].join(" ").slice(0, 1000);
  return [`${spaced(text.name)}: ${text.summary}`, `${spaced(text.ownName)}: ${details || text.summary}`];
}
