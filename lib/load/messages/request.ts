import { asArray, asObject, asString, isObject, type JsonObject, parseIfJson } from "../../model/json.ts";
import type { Tool } from "../../model/trajectory.ts";
import type { StepDraft } from "../run_builder.ts";
import { asText } from "../values.ts";
import { isMessage, parseMessage, parseMessages } from "./message.ts";
import { isPydanticMessage } from "./pydantic_ai.ts";
import { parseTools } from "./tools.ts";

/** What was sent to a model. */
export interface Request {
  steps: StepDraft[];
  tools: Tool[];
  model?: string;
}

/** The conversation in a request or a data set's row, under any of its names. */
export function conversationIn(request: JsonObject): unknown {
  return request.messages ?? request.contents ?? request.conversations ?? request.conversation ??
    request.input ?? request.items;
}

/** A request as logs record it: a provider's body, a list of messages, one message or a bare prompt. */
export function parseRequest(value: unknown, warn?: (message: string) => void): Request {
  const request: JsonObject = isObject(value) && !isMessage(value) ? value : { messages: value };
  const config = asObject(request.config);
  const prompt = conversationIn(request) ?? request.prompt ?? fromTranscript(request.prompts);
  const first = asObject(asArray(prompt)[0]);
  const system = request.system ?? request.instructions ?? request.systemInstruction ??
    request.system_instruction ?? config.system_instruction ?? config.systemInstruction ??
    (isPydanticMessage(first) ? first.instructions : undefined);
  return {
    steps: [...parseSystem(system), ...parseMessages(listOf(prompt), warn)],
    tools: parseTools(
      request.tools ?? request.functions ?? config.tools ?? asObject(request.toolConfig).tools,
    ),
    model: asString(request.model ?? request.modelId),
  };
}

/** A system prompt that is kept beside the messages, as text or as parts. */
export function parseSystem(value: unknown): StepDraft[] {
  const content = parseIfJson(value);
  const parts = asObject(content).parts ?? content;
  return parseMessage({ role: "system", content: Array.isArray(parts) ? parts : value }).filter(({ text }) =>
    text
  );
}

/** LangChain's `prompts` hold a conversation as one text, with a label before each message. */
function fromTranscript(prompts: unknown): unknown {
  const [before, ...pieces] = asText(asArray(prompts)[0]).split(/(?:^|\n)(System|Human|AI|Tool): /);
  if (before || pieces.length === 0) return prompts;
  return pieces.flatMap((role, at) => at % 2 ? [] : { role, content: pieces[at + 1] });
}

function listOf(prompt: unknown): unknown[] {
  const list = Array.isArray(prompt) && !isMessage(prompt) ? prompt : prompt ? [prompt] : [];
  // LangChain sends a batch of conversations, which for an agent is one.
  const [first] = list;
  const messages = Array.isArray(first) && !isMessage(first) ? asArray(first) : list;
  const isText = messages.every((entry) => typeof entry === "string");
  return isText ? messages.map((content) => ({ role: "user", content })) : messages;
}

/** What an agent or a chain was asked, from its recorded input. */
export function parseTask(value: unknown): string | undefined {
  const input = parseIfJson(value);
  const { task, question, query, new_message } = asObject(input);
  const asked = parseRequest(task ?? question ?? query ?? new_message ?? input).steps;
  return asked.findLast(({ role }) => role === "user")?.text;
}
