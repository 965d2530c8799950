import * as v from "valibot";
import { TalariaError, toFailure } from "../../../common/errors.js";
import { RecentMap } from "../../../common/recent-map.js";
import type { Tool } from "../../../common/slim.js";
import { validate } from "../../../common/validate.js";
import type { LaneContext } from "../context.js";
import { Catalog } from "./catalog.js";

const MAX_TOOLS = 10_000;
const MAX_CATALOG_CHARACTERS = 32_000_000;
const MAX_CATALOGS = 16;

const toolsSchema = v.object({
  tools: v.pipe(
    v.array(v.unknown()),
    v.maxLength(MAX_TOOLS, `Expected at most ${MAX_TOOLS} tools`),
    v.array(
      v.looseObject({
        function: v.looseObject({
          name: v.pipe(v.string(), v.nonEmpty(), v.maxLength(512)),
          description: v.nullish(v.string()),
        }),
        toolset: v.nullish(v.pipe(v.string(), v.maxLength(512))),
      }),
    ),
  ),
});

interface Entry {
  catalog: Catalog;
  /** The caller's values when it was last asked for. The same ones again need no second look. */
  parts: unknown[];
}

function partsOf(tools: unknown[]): unknown[] {
  const parts: unknown[] = [];
  for (const tool of tools.slice(0, MAX_TOOLS + 1) as (Partial<Tool> | null)[]) {
    parts.push(tool?.toolset, tool?.function?.name, tool?.function?.description, tool?.function?.parameters);
  }
  return parts;
}

function toJson(tool: Tool): string {
  try {
    return JSON.stringify(tool);
  } catch (error) {
    throw new TalariaError("invalid_argument", `tools: ${toFailure(error).message}`);
  }
}

/** Tool by tool, so that a catalogue far past the limit costs no more than one at it. */
function serialize(tools: Tool[]): string {
  let characters = 0;
  const parts = tools.map((tool) => {
    const part = toJson(tool);
    characters += part.length;
    if (characters <= MAX_CATALOG_CHARACTERS) return part;
    throw new TalariaError("too_large", `The tools' schemas are over ${MAX_CATALOG_CHARACTERS} characters`);
  });
  return `[${parts.join()}]`;
}

/** The catalogues most recently used. */
export class Catalogs {
  readonly #byContent = new RecentMap<string, Entry>(MAX_CATALOGS, ({ catalog }) => catalog.close());

  constructor(private readonly context: LaneContext) {}

  get(tools: unknown[]): Catalog {
    const parts = partsOf(tools);
    const isSame = (other: unknown[]): boolean =>
      other.length === parts.length && other.every((part, at) => part === parts[at]);
    const key = [...this.#byContent].find(([, entry]) => isSame(entry.parts))?.[0];
    return this.#use(key ?? this.#keyOf(tools), parts);
  }

  async settled(): Promise<void> {
    await Promise.all([...this.#byContent.values()].map(({ catalog }) => catalog.settled()));
  }

  close(): void {
    for (const { catalog } of this.#byContent.values()) catalog.close();
  }

  #keyOf(input: unknown[]): string {
    const { tools } = validate(toolsSchema, { tools: input });
    // Hermes dispatches by name, so of two tools with one name only one can exist.
    return serialize([...new Map(tools.map((tool) => [tool.function.name, tool])).values()]);
  }

  #use(key: string, parts: unknown[]): Catalog {
    const catalog = this.#byContent.get(key)?.catalog ?? new Catalog(JSON.parse(key), this.context);
    this.#byContent.set(key, { catalog, parts });
    return catalog;
  }
}
