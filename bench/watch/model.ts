// A scripted model that answers at once, and prints its URL. It calls a tool, and then gives the tool's result.

let calls = 0;
Deno.serve({
  hostname: "127.0.0.1",
  port: 0,
  onListen: ({ port }) => console.log(`http://127.0.0.1:${port}`),
}, async (request) => {
  const { role, content } = (await request.json()).messages.at(-1);
  const call = { name: "find_order", arguments: JSON.stringify({ asked: content }) };
  const message = role === "tool" ? { role: "assistant", content: `Here is what I found: ${content}` } : {
    role: "assistant",
    content: null,
    tool_calls: [{ id: `call_${1e9 + calls}`, type: "function", function: call }],
  };
  return Response.json({
    id: `chatcmpl-${1e9 + calls++}`,
    object: "chat.completion",
    model: "gpt-4o-mini",
    choices: [{ index: 0, message, finish_reason: role === "tool" ? "stop" : "tool_calls" }],
    usage: { prompt_tokens: 300, completion_tokens: 20 },
  });
});
