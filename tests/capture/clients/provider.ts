// A scripted model in four dialects, strict enough in form for the real clients. It hands off if it can, then
// calls `weather` if that is on offer, then answers "Sunny.".

import { WebSocketServer } from "ws";
import { DONE, event, SSE, upstream } from "../support.ts";

export const ANSWER = "Sunny.";
const INPUT = { city: "Oslo" };
const ARGUMENTS = JSON.stringify(INPUT);
const named = (events) => events.map((data) => `event: ${data.type}\n${event(data)}`).join("");

function chat({ tool, id, answer }) {
  const call = {
    index: 0,
    id: `call_${id}`,
    type: "function",
    function: { name: tool, arguments: ARGUMENTS },
  };
  const message = {
    role: "assistant",
    ...tool ? { content: null, tool_calls: [call] } : { content: answer },
  };
  const finish_reason = tool ? "tool_calls" : "stop";
  const usage = { prompt_tokens: 11, completion_tokens: 3, total_tokens: 14 };
  const head = { id: `chatcmpl-${id}`, created: 1, model: "scripted", provider: "scripted" };
  const chunk = (choice, more) =>
    event({ ...head, object: "chat.completion.chunk", choices: [{ index: 0, ...choice }], ...more });
  return {
    whole: { ...head, object: "chat.completion", choices: [{ index: 0, message, finish_reason }], usage },
    stream: chunk({ delta: message }) + chunk({ delta: {}, finish_reason }, { usage }) + DONE,
  };
}

function responses({ tool, id, answer }) {
  const part = { type: "output_text", text: answer, annotations: [] };
  const item = tool
    ? {
      type: "function_call",
      id: `fc_${id}`,
      call_id: `call_${id}`,
      name: tool,
      arguments: ARGUMENTS,
      status: "completed",
    }
    : { type: "message", id: `msg_${id}`, role: "assistant", content: [part], status: "completed" };
  const details = {
    input_tokens_details: { cached_tokens: 0 },
    output_tokens_details: { reasoning_tokens: 0 },
  };
  const usage = { input_tokens: 11, output_tokens: 3, total_tokens: 14, ...details };
  const whole = {
    id: `resp_${id}`,
    object: "response",
    created_at: 1,
    model: "scripted",
    status: "completed",
    output: [item],
    usage,
  };
  const at = { item_id: item.id, output_index: 0, content_index: 0 };
  const events = [
    { type: "response.created", response: { ...whole, status: "in_progress", output: [], usage: null } },
    {
      type: "response.output_item.added",
      output_index: 0,
      item: { ...item, ...tool ? { arguments: "" } : { content: [] } },
    },
    ...tool ? [{ type: "response.function_call_arguments.delta", ...at, delta: ARGUMENTS }] : [
      { type: "response.content_part.added", ...at, part: { ...part, text: "" } },
      { type: "response.output_text.delta", ...at, delta: answer },
    ],
    { type: "response.output_item.done", output_index: 0, item },
    { type: "response.completed", response: whole },
  ].map((data, sequence_number) => ({ ...data, sequence_number }));
  return { whole, events, stream: named(events) };
}

function messages({ tool, id, answer }) {
  const block = tool
    ? { type: "tool_use", id: `toolu_${id}`, name: tool, input: INPUT }
    : { type: "text", text: answer };
  const stop_reason = tool ? "tool_use" : "end_turn";
  const usage = { input_tokens: 11, output_tokens: 3 };
  const whole = {
    id: `msg_${id}`,
    type: "message",
    role: "assistant",
    model: "scripted",
    content: [block],
    stop_reason,
    usage,
  };
  const delta = tool
    ? { type: "input_json_delta", partial_json: ARGUMENTS }
    : { type: "text_delta", text: answer };
  const stream = named([
    { type: "message_start", message: { ...whole, content: [], stop_reason: null } },
    {
      type: "content_block_start",
      index: 0,
      content_block: { ...block, ...tool ? { input: {} } : { text: "" } },
    },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason }, usage },
    { type: "message_stop" },
  ]);
  return { whole, stream };
}

function gemini({ tool, answer }) {
  const parts = [tool ? { functionCall: { name: tool, args: INPUT } } : { text: answer }];
  const usageMetadata = { promptTokenCount: 11, candidatesTokenCount: 3, totalTokenCount: 14 };
  const whole = { candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }], usageMetadata };
  return { whole, stream: event(whole) };
}

function converse() {
  const usage = { inputTokens: 11, outputTokens: 3, totalTokens: 14 };
  return {
    whole: {
      output: { message: { role: "assistant", content: [{ text: ANSWER }] } },
      stopReason: "end_turn",
      usage,
    },
  };
}

function decide(text, answer) {
  const { tools, toolConfig, ...conversation } = JSON.parse(text);
  const offered = JSON.stringify(tools ?? toolConfig ?? []);
  const wantsWeather = offered.includes('"weather"') && !JSON.stringify(conversation).includes("20 C");
  return {
    tool: /"(transfer_to_\w+)"/.exec(offered)?.[1] ?? (wantsWeather && "weather"),
    answer,
    id: crypto.randomUUID().slice(0, 18),
  };
}

const dialects = [
  [/\/chat\/completions/, chat],
  [/\/responses/, responses],
  [/\/v1\/messages(\?|$)/, messages],
  [/enerateContent/, gemini],
  [/\/converse/, converse],
];

export async function scriptedProvider(tls = undefined, answer = ANSWER) {
  const provider = await upstream((response, { method, url, body }) => {
    const dialect = method === "POST" && dialects.find(([path]) => path.test(url))?.[1];
    if (!dialect) return response.writeHead(404).end("{}");
    const { whole, stream } = dialect(decide(body, answer));
    if (JSON.parse(body).stream || url.includes(":stream")) return response.writeHead(200, SSE).end(stream);
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(whole));
  }, tls);
  new WebSocketServer({ server: provider.server }).on(
    "connection",
    (socket) =>
      socket.on(
        "message",
        (message) =>
          responses(decide(message, answer)).events.forEach((data) => socket.send(JSON.stringify(data))),
      ),
  );
  return provider;
}

/** The variables that lead every client to the scripted provider, each with a made-up key. */
export function providerEnv({ url }) {
  const key = "scripted-key-0123456789";
  return {
    OPENAI_BASE_URL: `${url}/v1`,
    ANTHROPIC_BASE_URL: url,
    GOOGLE_GEMINI_BASE_URL: url,
    OPENAI_API_KEY: key,
    ANTHROPIC_API_KEY: key,
    GEMINI_API_KEY: key,
  };
}
