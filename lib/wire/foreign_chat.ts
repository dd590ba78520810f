// A chat request whose conversation another model wrote, in the form that its new model accepts.

import { digestOf } from "../model/digest.ts";
import { asObject, asObjects, asString, type JsonObject, withoutUndefined } from "../model/json.ts";
import { plainText } from "./content.ts";
import { openaiChat, openaiResponses } from "./dialects.ts";
import { withBody } from "./edit.ts";
import { isMistral, needsResponsesApi, needsThoughtSignature } from "./models.ts";
import { type EditableRequest, modelOf, toolsOf } from "./request.ts";

/** OpenAI takes call ids of up to 40 characters, Claude only these characters, and Mistral just nine. */
const [USUAL_ID, MISTRAL_ID] = [/^[\w-]{1,40}$/, /^[a-z\d]{9}$/i];
/** What Google documents for a call that no Gemini model made. */
const NO_SIGNATURE = { google: { thought_signature: "skip_thought_signature_validator" } };

/** Gives each call an id that is valid and its own, and where the model needs one, a stand-in for a signature. */
function withValidCalls(messages: JsonObject[], model: string): JsonObject[] {
  const valid = isMistral(model) ? MISTRAL_ID : /(^|\/)(gpt-|o\d)|claude/.test(model) ? USUAL_ID : /./;
  const used = new Set<string>();
  let unanswered: { old: unknown; id: string }[] = [];
  return messages.map((message) => {
    if (message.role === "tool") {
      const at = unanswered.findIndex(({ old }) => old === message.tool_call_id);
      return at < 0 ? message : { ...message, tool_call_id: unanswered.splice(at, 1)[0].id };
    }
    if (!Array.isArray(message.tool_calls)) return message;
    unanswered = [];
    const tool_calls = asObjects(message.tool_calls).map((call, at) => {
      const old = asString(call.id) ?? "";
      const id = valid.test(old) && !used.has(old) ? old : digestOf(`${used.size} ${old}`, 9);
      used.add(id);
      unanswered.push({ old: call.id, id });
      return { ...at === 0 && needsThoughtSignature(model) && { extra_content: NO_SIGNATURE }, ...call, id };
    });
    return { ...message, tool_calls };
  });
}

function inputPart(part: JsonObject): JsonObject {
  if (part.type === "image_url") return { type: "input_image", image_url: asObject(part.image_url).url };
  return part.type === "file"
    ? { type: "input_file", ...asObject(part.file) }
    : { type: "input_text", text: part.text };
}

function inputItems({ role, content, tool_calls, tool_call_id }: JsonObject): JsonObject[] {
  if (role === "tool") {
    return [{ type: "function_call_output", call_id: tool_call_id, output: plainText(content, "tool") }];
  }
  if (role !== "assistant") {
    return [{ role, content: Array.isArray(content) ? asObjects(content).map(inputPart) : content }];
  }
  const text = plainText(content, "assistant");
  const calls = asObjects(tool_calls)
    .map((call) => ({ type: "function_call", call_id: call.id, ...asObject(call.function) }));
  return text ? [{ role, content: text }, ...calls] : calls;
}

/** Chat nests a tool, a choice of tool and a format under the name of its type. Responses does not. */
function flattened(value: unknown): unknown {
  const { type } = asObject(value);
  return typeof type === "string" ? { type, ...asObject(asObject(value)[type]) } : value;
}

function asResponsesRequest({ url, body: chat }: EditableRequest, model: string): EditableRequest {
  const body = withoutUndefined({
    model,
    input: asObjects(chat.messages).flatMap(inputItems),
    // Unlike chat, Responses would otherwise hold a tool to a strict schema, and keep the reply.
    tools: chat.tools &&
      asObjects(chat.tools).map((tool) => ({ strict: false, ...asObject(flattened(tool)) })),
    store: false,
    tool_choice: flattened(chat.tool_choice),
    parallel_tool_calls: chat.parallel_tool_calls,
    max_output_tokens: chat.max_completion_tokens,
    reasoning: chat.reasoning_effort && { effort: chat.reasoning_effort },
    text: chat.response_format && { format: flattened(chat.response_format) },
  });
  return { dialect: openaiResponses, url, body, text: JSON.stringify(body) };
}

/** The request, or one in the Responses dialect, which the caller must then send to that API's path. */
export function acceptedChat(request: EditableRequest): EditableRequest {
  if (request.dialect !== openaiChat) return request;
  const model = modelOf(request) ?? "";
  const valid = withBody(request, {
    ...request.body,
    messages: withValidCalls(asObjects(request.body.messages), model),
  });
  return needsResponsesApi(model, toolsOf(request).length > 0) ? asResponsesRequest(valid, model) : valid;
}
