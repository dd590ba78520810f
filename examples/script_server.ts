// Serves a script as OpenAI's chat API on loopback.

import { createHash } from "node:crypto";

/** Made-up dollars for a million tokens, so that the examples have a cost to show. */
const PRICE = { input: 3, output: 15 };

export interface Message {
  role: string;
  content: string | null;
  tool_calls?: { id: string; type: "function"; function: { name: string; arguments: string } }[];
}

export type Move = [text: string, tool?: string, input?: object];

/** Gives the next move for a request and a number from 0 to 1, or undefined for a task that it does not know. */
type Script = (request: { model: string; messages: Message[] }, chance: number) => Move | undefined;

/** The nth time that it sees one request it gives the same reply, so examples repeat. */
export function serveScript(
  models: string[],
  script: Script,
  port: number,
): { baseUrl: string } & AsyncDisposable {
  const seen = new Map<string, number>();
  const server = Deno.serve({ hostname: "127.0.0.1", port, onListen() {} }, async (request) => {
    if (request.method === "GET") {
      return Response.json({ object: "list", data: models.map((id) => ({ id })) });
    }
    const body = await request.text();
    const { model, messages }: { model: string; messages: Message[] } = JSON.parse(body);
    seen.set(body, (seen.get(body) ?? 0) + 1);
    const hash = createHash("sha256").update(`${seen.get(body)} ${body}`).digest();
    const id = hash.toString("hex", 4, 10);
    const move = script({ model, messages }, hash.readUInt32BE() / 2 ** 32);
    if (!move) {
      return Response.json({ error: { message: "The script knows only the example tasks." } }, {
        status: 400,
      });
    }

    const [content, name, input] = move;
    const message: Message = { role: "assistant", content };
    if (name) {
      message.tool_calls = [{
        id: `call_${id}`,
        type: "function",
        function: { name, arguments: JSON.stringify(input) },
      }];
    }
    const [prompt_tokens, completion_tokens] = [body, JSON.stringify(message)].map(({ length }) =>
      Math.ceil(length / 4)
    );
    const cost = (prompt_tokens * PRICE.input + completion_tokens * PRICE.output) / 1e6;
    return Response.json({
      id: `chatcmpl-${id}`,
      object: "chat.completion",
      model,
      choices: [{ index: 0, message, finish_reason: name ? "tool_calls" : "stop" }],
      usage: { prompt_tokens, completion_tokens, total_tokens: prompt_tokens + completion_tokens, cost },
    });
  });
  return {
    baseUrl: `http://127.0.0.1:${server.addr.port}/v1`,
    [Symbol.asyncDispose]: () => server.shutdown(),
  };
}
