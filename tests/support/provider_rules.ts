// What providers refuse, by their documents, their SDKs and the errors that their users report. No hosted
// service was asked. The rules are written apart from the code under test, and name models as providers do.

import { createHash } from "node:crypto";

const blocksOf = ({ content }) => Array.isArray(content) ? content : [];
const isThinking = ({ type }) => type === "thinking";

/** The signature that Claude gives thinking after this system prompt, these tools and these messages. */
export function signatureAfter({ system, tools }, messages) {
  const unsigned = messages.map((message) => [
    message.role,
    Array.isArray(message.content) ? message.content.filter((block) => !isThinking(block)) : message.content,
  ]);
  return createHash("sha256").update(JSON.stringify([system, tools, unsigned])).digest("hex").slice(0, 12);
}

function anthropic(body) {
  const { model = "", messages, thinking } = body;
  if (body.thread?.previous_message_id) return "thread_not_found";
  if (/claude-\w+-(4-[78]|5)/.test(model)) {
    if (thinking?.type === "enabled") return "thinking.type.enabled is not supported for this model";
    if (body.temperature !== undefined) return "temperature is deprecated for this model";
  }
  if (/claude-\w+-4-[15]/.test(model) && thinking?.type === "adaptive") {
    return "adaptive thinking is not supported";
  }
  for (const [at, message] of messages.entries()) {
    for (const block of blocksOf(message)) {
      const isBound = isThinking(block) && /claude-\w+-5-\d\b/.test(model);
      if (isBound && block.signature !== signatureAfter(body, messages.slice(0, at))) {
        return "The block is bound to a different conversation";
      }
      if (block.type === "tool_use" && typeof block.input !== "object") {
        return "tool_use.input must be an object";
      }
      const answers = ({ id }) => id === block.tool_use_id;
      if (block.type === "tool_result" && !blocksOf(messages[at - 1] ?? {}).some(answers)) {
        return "unexpected tool_use_id found in tool_result blocks";
      }
    }
  }
}

function chat(body) {
  const { model = "", messages, tools } = body;
  const calls = messages.flatMap(({ tool_calls = [] }) => tool_calls ?? []);
  if (/^(o\d|gpt-[56])/.test(model)) {
    if (body.max_tokens !== undefined) return "Unsupported parameter: 'max_tokens'";
    if ((body.temperature ?? 1) !== 1) return "Unsupported value: 'temperature'";
    if (/-(pro|codex)/.test(model)) return "This model is only supported in v1/responses";
  }
  if (/^gpt-4/.test(model) && body.reasoning_effort) return "Unrecognized request argument: reasoning_effort";
  if (/^gpt-(5\.[4-9]|6)/.test(model) && tools && body.reasoning_effort !== "none") {
    return "Function tools with reasoning_effort are not supported in /v1/chat/completions";
  }
  if (/^gpt-/.test(model) && calls.some(({ id }) => id.length > 40)) {
    return "Invalid tool call id: string too long";
  }
  if (/^mistral/.test(model) && calls.some(({ id }) => !/^[a-zA-Z0-9]{9}$/.test(id))) {
    return "Tool call id must be a-z, A-Z, 0-9, with a length of 9";
  }
  const turn = messages.slice(messages.findLastIndex(({ role }) => role === "user") + 1);
  const isUnsigned = ({ tool_calls }) =>
    tool_calls && !tool_calls[0].extra_content?.google?.thought_signature;
  if (/^gemini-3/.test(model) && turn.some(isUnsigned)) return "Function call is missing a thought_signature";
  const isOrphan = ({ role, tool_call_id }) =>
    role === "tool" && !calls.some(({ id }) => id === tool_call_id);
  if (/^(gpt|gemini|mistral)-/.test(model) && messages.some(isOrphan)) {
    return "A tool message answers no call";
  }
}

function responses({ input, tools = [], previous_response_id }) {
  if (previous_response_id) return "Previous response not found";
  if (tools.some((tool) => tool.type === "function" && !tool.name)) {
    return "Missing required parameter: 'tools[0].name'";
  }
  const items = Array.isArray(input) ? input : [];
  if (items.some(({ call_id }) => call_id?.length > 64)) return "Invalid call_id: string too long";
  const ids = (type) =>
    items.filter((item) => item.type === type).map(({ call_id }) => call_id).sort().join();
  if (ids("function_call") !== ids("function_call_output")) return "No tool output found for function call";
}

function converse({ messages }, path) {
  const isMixed = ({ content }) =>
    content.some(({ toolResult }) => toolResult) && content.some(({ text }) => text);
  if (/llama|mistral/.test(path) && messages.some(isMixed)) {
    return "Conversation blocks and tool result blocks cannot be provided in the same turn";
  }
}

/** The provider's message if it would answer 400, else nothing. */
export function refusalOf(url, text) {
  const { pathname } = new URL(url, "http://host");
  const apis = {
    "/messages": anthropic,
    "/chat/completions": chat,
    "/responses": responses,
    "/converse": converse,
  };
  return Object.entries(apis).find(([end]) => pathname.endsWith(end))?.[1](JSON.parse(text), pathname);
}
