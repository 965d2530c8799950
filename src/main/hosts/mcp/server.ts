import { once } from "node:events";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { ErrorCode, ListToolsRequestSchema, McpError } from "@modelcontextprotocol/sdk/types.js";
import { toJsonSchema } from "@valibot/to-json-schema";
import { packageVersion } from "../../../common/package.js";
import type { Engine } from "../../engine.js";
import { type Access, failedPart, toolTable } from "./tools.js";
import { BytesTransport } from "./transport.js";

/** Serves the engine's tools on stdio until the client goes. */
export async function serveMcp(engine: Engine, access: Access): Promise<void> {
  engine.context.pool.start();
  const tools = toolTable(engine, access);
  const instructions = `Paths must lie in: ${access.roots.folders.join(", ")}. A relative path starts at the first.`;
  const server = new Server(
    { name: "talaria", version: packageVersion() },
    { capabilities: { tools: {} }, instructions },
  );

  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: [...tools].map(([name, { description, schema, readOnly }]) => ({
      name,
      description,
      inputSchema: { ...toJsonSchema(schema), type: "object" },
      annotations: { readOnlyHint: readOnly },
    })),
  }));

  // A handler that is set for tools/call has each request parsed twice more and each result once, which the tools'
  // own schemas make needless.
  server.fallbackRequestHandler = async ({ method, params = {} }, { signal }) => {
    if (method !== "tools/call") throw new McpError(ErrorCode.MethodNotFound, "Method not found");
    const tool = tools.get(String(params.name));
    if (!tool) throw new McpError(ErrorCode.InvalidParams, `There is no tool "${params.name}"`);
    const parts = await tool.run(params.arguments ?? {}, signal).catch((error: unknown) => [failedPart(error)]);
    return { content: parts.map(({ text }) => ({ type: "text", text })), isError: parts.every(({ failed }) => failed) };
  };

  await server.connect(new BytesTransport());
  await Promise.race([once(process.stdin, "end"), once(process, "SIGTERM"), once(process, "SIGINT")]);
  await server.close();
}
