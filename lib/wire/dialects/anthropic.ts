// Anthropic's messages, which Vertex and Bedrock also serve under paths of their own.

import { asArray, asObject, asObjects, asString, type JsonObject, parseIfJson } from "../../model/json.ts";
import type { Usage } from "../../model/trajectory.ts";
import { editContent, mapObjects, withHintBlock, withoutBlocks } from "../content.ts";
import type { Dialect, Message, Reply, TextEdit } from "../dialect.ts";
import {
  mediaPlaceholder,
  messagesOf,
  otherPiece,
  type Piece,
  replyOf,
  resultOfPieces,
  roleOf,
  textOf,
  toolCall,
} from "../message.ts";
import { readToolList, schemaOf, toolOf, type ToolShape, withToolList, writeToolList } from "../tools.ts";
import { readUsage as normalUsage, statedCost } from "../usage.ts";

export function readBlock(block: JsonObject): Piece {
  switch (block.type) {
    case "thinking":
      return { reasoning: asString(block.thinking) };
    case "tool_use":
      return { call: toolCall(block.id, block.name, block.input) };
    case "tool_result":
      if (!("tool_use_id" in block || "content" in block)) return { unread: "shape of a tool result" };
      return {
        result: resultOfPieces(block.tool_use_id, readContent(block.content), {
          failed: block.is_error === true,
        }),
      };
    case "compaction":
      return { reasoning: block.content ? `[compaction] ${textOf(readContent(block.content))}` : undefined };
    case "image":
    case "document":
      return { text: mediaPlaceholder(block.type) };
    case "search_result":
      return { text: textOf(readContent(block.content)) };
    default:
      return typeof block.text === "string" ? { text: block.text } : otherPiece(block.type);
  }
}

function readContent(content: unknown): Piece[] {
  return typeof content === "string" ? [{ text: content }] : asObjects(content).map(readBlock);
}

function readItem(message: JsonObject): Message[] {
  return messagesOf(roleOf(message.role), readContent(message.content));
}

function editItem(message: JsonObject, edit: TextEdit): JsonObject {
  const content = mapObjects(
    message.content,
    (block) =>
      block.type === "tool_result" ? { ...block, content: editContent(block.content, "tool", edit) } : block,
  );
  return { ...message, content: editContent(content, roleOf(message.role), edit) };
}

function readUsage(counts: unknown): Usage | undefined {
  return normalUsage(counts, { cacheApart: "always" });
}

function readReply(body: JsonObject): Reply {
  return replyOf(readItem({ role: "assistant", content: body.content }), {
    ids: typeof body.id === "string" ? [body.id] : undefined,
    model: asString(body.model),
    stopReason: asString(body.stop_reason),
    usage: readUsage(body.usage),
    cost: statedCost(body.usage),
    provider: asString(body.provider),
  });
}

function extend(block: JsonObject, delta: JsonObject): void {
  for (const field of ["text", "thinking", "signature", "content", "partial_json"]) {
    if (typeof delta[field] === "string") block[field] = (asString(block[field]) ?? "") + delta[field];
  }
}

function assemble(events: JsonObject[]): JsonObject {
  const message: JsonObject = {};
  const usage: JsonObject = {};
  const blocks: JsonObject[] = [];
  /** Gateways give parallel calls one index, so this holds the latest block of each. */
  const open = new Map<unknown, JsonObject>();
  for (const event of events) {
    const delta = asObject(event.delta);
    const isDelta = event.type === "content_block_delta";
    if (event.type === "content_block_start" || (isDelta && !open.has(event.index))) {
      blocks.push({ ...asObject(event.content_block) });
      open.set(event.index, blocks[blocks.length - 1]);
    }
    if (isDelta) extend(open.get(event.index)!, delta);
    else Object.assign(message, asObject(event.message), delta);
    // Later counts replace earlier ones.
    for (const [name, count] of Object.entries(asObject(event.usage ?? asObject(event.message).usage))) {
      usage[name] = count ?? usage[name];
    }
  }
  const streamed = blocks.map(({ partial_json, ...block }) =>
    partial_json ? { ...block, input: parseIfJson(partial_json) } : block
  );
  return { ...message, usage, content: [...asArray(message.content), ...streamed] };
}

const definition: ToolShape = {
  read: (entry) => toolOf(entry.name, entry.description, entry.input_schema),
  write(tool, entry) {
    // Anthropic's own tools, such as bash, take neither a description nor a schema.
    if (entry.type && entry.type !== "custom") return entry;
    return { ...entry, name: tool.name, description: tool.description, input_schema: schemaOf(tool) };
  },
};

/** A streamed call holds its input as text, and a request must hold it as an object. */
function replyItems({ content }: JsonObject): JsonObject[] {
  const blocks = asObjects(content).map(({ input, ...block }) =>
    input === undefined ? block : { ...block, input: asObject(parseIfJson(input)) }
  );
  return [{ role: "assistant", content: blocks }];
}

/** A request that continues a thread may leave out the system prompt and the tools, which the thread holds. */
function unstored(body: JsonObject, earlier: JsonObject[]): JsonObject {
  const latest = (field: string) => [...earlier, body].findLast((each) => each[field] !== undefined)?.[field];
  return { ...body, system: latest("system"), tools: latest("tools"), thread: undefined };
}

export const anthropic: Dialect = {
  name: "anthropic",
  matches: (path, body) =>
    Array.isArray(body.messages) &&
    (path.endsWith("/messages") ||
      ("anthropic_version" in body && /(rawPredict|\/invoke(-with-response-stream)?)$/i.test(path) &&
        !path.includes("count-tokens"))),
  items: (body) => asArray(body.messages),
  withItems: (body, messages) => ({ ...body, messages }),
  readItem,
  editItem,
  addHint: (items, hint) => withHintBlock(items, hint, (text) => ({ type: "text", text })),
  withoutSignedReasoning: (item) =>
    withoutBlocks(item, ({ type }) => type === "thinking" || type === "redacted_thinking"),
  system: { read: (body) => body.system, write: (body, system) => ({ ...body, system }) },
  systemContent: (text) => text,
  toolList: (body) => body.tools,
  readTools: (list) => readToolList(list, definition),
  withTools: (body, tools) => withToolList(body, writeToolList(body.tools, tools, definition)),
  modelInUrl: /(?<=\/models\/)[^/:]+(?=:\w*awPredict)|(?<=\/model\/)[^/]+(?=\/invoke)/,
  stored({ thread, tools }) {
    const previous = asString(asObject(thread).previous_message_id);
    return { previous, keepsTools: previous !== undefined && tools === undefined };
  },
  replyItems,
  unstored,
  readReply,
  readUsage,
  assemble,
  finishes: ({ type }) => type === "message_stop" || type === "message_delta",
};
