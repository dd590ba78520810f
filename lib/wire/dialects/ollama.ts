// Ollama's own API: OpenAI's requests, answered in another shape and streamed as JSON lines.

import { asArray, asObject, asString, type JsonObject } from "../../model/json.ts";
import { confidenceFromLogprobs } from "../confidence.ts";
import type { Dialect, Reply } from "../dialect.ts";
import { replyOf } from "../message.ts";
import { readUsage } from "../usage.ts";
import { openaiChat } from "./openai_chat.ts";

function readReply(body: JsonObject): Reply {
  const messages = openaiChat.readItem({ ...asObject(body.message), role: "assistant" });
  return replyOf(messages, {
    model: asString(body.model),
    stopReason: asString(body.done_reason),
    usage: readUsage(body),
    confidence: confidenceFromLogprobs(body.logprobs, messages[0].toolCalls),
  });
}

function assemble(lines: JsonObject[]): JsonObject {
  const pieces = lines.map((line) => asObject(line.message));
  const joined = (field: string) => pieces.map((piece) => asString(piece[field]) ?? "").join("");
  const tool_calls = pieces.flatMap((piece) => asArray(piece.tool_calls));
  return {
    ...lines.at(-1),
    message: { content: joined("content"), thinking: joined("thinking"), tool_calls },
    logprobs: lines.flatMap((line) => asArray(line.logprobs)),
  };
}

export const ollama: Dialect = {
  ...openaiChat,
  name: "ollama",
  matches: (path, body) => path.endsWith("/api/chat") && Array.isArray(body.messages) && "model" in body,
  readReply,
  assemble,
  finishes: (line) => line.done === true,
};
