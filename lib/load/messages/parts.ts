import { asArray, asObject, asObjects, asString, isObject, type JsonObject } from "../../model/json.ts";
import { readBlock } from "../../wire/dialects/anthropic.ts";
import { readContent } from "../../wire/dialects/openai_chat.ts";
import { mediaPlaceholder, type Piece, textOf, toolCall, toolResult } from "../../wire/message.ts";
import { asText } from "../values.ts";

/**
 * One typed part of a message, as a provider or a framework writes it: OpenTelemetry, the Vercel AI SDK,
 * LangChain, Inspect or Pydantic AI.
 */
export function readPart(value: unknown): Piece {
  const part = asObject(value);
  switch (part.type) {
    case "text":
      return { text: asText(part.text ?? part.content) };
    case "reasoning":
      return { reasoning: reasoningOf(part) };
    case "thinking":
      return "thinking" in part ? readContent([part])[0] : { reasoning: asString(part.content) };
    case "tool_call":
    case "function_call":
      return { call: toolCall(part.call_id ?? part.id, part.name, part.arguments ?? part.args) };
    case "tool-call":
      return part.providerExecuted ? {} : {
        call: toolCall(
          part.toolCallId ?? part.id,
          part.toolName ?? part.name,
          part.input ?? part.args ?? part.arguments,
        ),
      };
    case "tool_call_response":
    case "function_result": {
      const facts = { name: part.name, failed: part.is_error === true };
      return { result: toolResult(part.call_id ?? part.id, outputText(part.response ?? part.result), facts) };
    }
    case "tool-result":
      return part.providerExecuted ? {} : { result: readVercelResult(part) };
    case "tool_use":
      // Inspect's name for a tool that the provider ran.
      return {};
    case "compaction":
    case "search_result":
      return readBlock(part);
    case "blob":
    case "uri":
    case "binary":
      return { text: mediaPlaceholder(part.modality ?? part.mime_type ?? part.media_type) };
    default:
      return readContent([value])[0];
  }
}

/** Inspect keeps encrypted reasoning where the text would be, and says so. */
function reasoningOf({ redacted, summary, reasoning, text, content }: JsonObject): string | undefined {
  const said = redacted ? undefined : asString(reasoning ?? text ?? content);
  return said || textOf(readContent(summary));
}

function readVercelResult(part: JsonObject): Piece["result"] {
  const { type, value } = asObject(part.output);
  const failed = part.isError === true || /^(error|execution-denied)/.test(String(type ?? part.state));
  const text = outputText(value ?? part.output ?? part.result ?? part.error ?? part.content);
  return toolResult(part.toolCallId, text, { name: part.toolName, failed });
}

const CONTENT_TYPE = /^((input_|output_)?(text|image|audio|file)|image_url|video|document)$/;

/** What a tool returned, as text: the words of content parts, also inside an MCP result, and else JSON. */
export function outputText(output: unknown): string {
  const parts = isObject(output) ? output.content : output;
  // Bedrock's and Gemini's parts have no type.
  const texts = asObjects(parts).filter((part) => asString(part.text) && Object.keys(part).length === 1);
  if (texts.length > 0 && texts.length === asArray(parts).length) {
    return texts.map(({ text }) => text).join("\n");
  }
  const isContent = Array.isArray(parts) && parts.length > 0 && parts.every(isContentPart);
  return isContent ? textOf(parts.map(readPart)) : asText(output);
}

/** A tool's own data can have a `type` too, such as a listing's `file`, and must not shrink to a placeholder. */
function isContentPart(part: unknown): boolean {
  return isObject(part) && CONTENT_TYPE.test(String(part.type)) &&
    ["text", "content", "data", "source", "image", "image_url", "file_data", "file"].some((key) =>
      key in part
    );
}
