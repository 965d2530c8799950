import type { Tool } from "../../../../common/slim.js";

/** The plugin answers these two: see src/hermes/lanes/slim/bridge.py. */
export const BRIDGE_NAMES: readonly string[] = ["find_tools", "use_tool"];
export const SUPPLIED_OPENING = "<tool-schemas>\nNot from the user. Call these through use_tool, if needed.";
export const SUPPLIED_CLOSING = "</tool-schemas>";

const NAMES_CHARS = 600;
const TOOLSETS_CHARS = 400;
const SUMMARY_CHARS = 100;

export interface Index {
  text: string;
  named: string[];
}

/** A schema as one line, which cannot close the block around it. */
export function suppliedText({ function: schema }: Tool): string {
  return JSON.stringify(schema).replaceAll("</", "<\\/");
}

export function summaryOf({ function: { description } }: Tool): string {
  const [sentence = ""] = (description ?? "").trim().split(/(?<=[.!?])\s|(?<=。)|[\r\n]/, 1);
  const characters = Array.from(sentence.slice(0, 2 * SUMMARY_CHARS + 2));
  return characters.length > SUMMARY_CHARS ? `${characters.slice(0, SUMMARY_CHARS).join("")}…` : sentence;
}

function isFromServer(toolset: string | null | undefined): boolean {
  return toolset?.startsWith("mcp-") ?? false;
}

/** Names whole toolsets' tools while they fit, Hermes's own first, then the other toolsets, then a count. */
export function shortIndex(tools: Tool[]): Index {
  const toolsets = new Map<string, string[]>();
  for (const { toolset, function: schema } of tools) {
    const names = toolsets.get(toolset ?? "") ?? [];
    names.push(schema.name);
    toolsets.set(toolset ?? "", names);
  }
  const ordered = [...toolsets].sort(
    ([a, first], [b, second]) => Number(isFromServer(a)) - Number(isFromServer(b)) || first.length - second.length,
  );
  const named: string[] = [];
  const groups: string[] = [];
  let others = 0;
  for (const [toolset, names] of ordered) {
    const group = `${toolset.replace(/^mcp-/, "")} (${names.length})`;
    if ([...named, ...names].join(", ").length <= NAMES_CHARS) named.push(...names);
    else if (toolset && [...groups, group].join(", ").length <= TOOLSETS_CHARS) groups.push(group);
    else others += names.length;
  }
  const parts = [named.join(", "), groups.length && `toolsets ${groups.join(", ")}`, others && `${others} others`];
  return { text: parts.filter(Boolean).join("; "), named };
}

export function compactIndex(tools: Tool[]): Index {
  return {
    text: tools.map((tool) => `\n${tool.function.name}: ${summaryOf(tool)}`).join(""),
    named: tools.map((tool) => tool.function.name),
  };
}

export function bridgeTools({ text }: Index): Tool[] {
  const tool = (name: string, description: string, properties: object, required?: string[]): Tool => ({
    type: "function",
    function: { name, description, parameters: { type: "object", properties, ...(required && { required }) } },
  });
  return [
    tool(
      "find_tools",
      `Get schemas of more tools by names or query; no arguments lists all. Look here before saying you cannot. ${text && `Has: ${text}`}`.trim(),
      { names: { type: "array", items: { type: "string" } }, query: { type: "string" } },
    ),
    tool(
      "use_tool",
      "Call a tool whose schema came from find_tools or <tool-schemas>.",
      { name: { type: "string" }, arguments: { type: "object", properties: {}, additionalProperties: true } },
      ["name", "arguments"],
    ),
  ];
}
