import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { cliCommand } from "../support/cli.ts";

export async function connect(folder, { flags = [], name = "test", env: extra = {} } = {}) {
  const client = new Client({ name, version: "1" });
  const env = { ...Deno.env.toObject(), CLAUDE_CONFIG_DIR: folder.at("claude"), ...extra };
  const [command, ...args] = [...cliCommand, "mcp", ...flags];
  await client.connect(new StdioClientTransport({ command, args, env, cwd: folder.path }));
  const { tools } = await client.listTools();
  const call = async (name, input, _meta = undefined) => {
    const { isError, content, structuredContent } = await client.callTool({ name, arguments: input, _meta });
    return isError ? { error: content[0].text } : structuredContent;
  };
  return { tools, call, [Symbol.asyncDispose]: () => client.close() };
}
