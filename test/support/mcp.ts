import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

/** Connects the official client to a server that Node runs from `args`. */
export async function connectMcp(args: string[], env: Record<string, string> = {}) {
  const client = new Client({ name: "talaria-test", version: "0" });
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env, stderr: "ignore" }));
  async function call(name: string, input: object) {
    const { content, isError } = await client.callTool({ name, arguments: { ...input } });
    return { texts: (content as { text: string }[]).map(({ text }) => text), isError: isError === true };
  }
  return { client, call };
}
