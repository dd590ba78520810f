// Bedrock Converse. A block has no `type`: its only key says what it is.

import { asArray, asObject, asObjects, asString, type JsonObject } from "../../model/json.ts";
import type { Tool, Usage } from "../../model/trajectory.ts";
import {
  editContent,
  editJsonResult,
  hintPosition,
  mapObjects,
  withHintBlock,
  withoutBlocks,
} from "../content.ts";
import type { Dialect, Message, Reply, TextEdit } from "../dialect.ts";
import {
  mediaPlaceholder,
  messagesOf,
  otherPiece,
  type Piece,
  replyOf,
  roleOf,
  textOf,
  toolCall,
  toolResult,
} from "../message.ts";
import { isMistral } from "../models.ts";
import { readToolList, schemaOf, toolOf, type ToolShape, writeToolList } from "../tools.ts";
import { readUsage as normalUsage, withTier } from "../usage.ts";

function readBlock(block: JsonObject): Piece {
  if (block.toolUse) {
    const { toolUseId, name, input, type } = asObject(block.toolUse);
    return type === "server_tool_use" ? {} : { call: toolCall(toolUseId, name, input) };
  }
  if (block.toolResult) {
    const { toolUseId, content, status } = asObject(block.toolResult);
    const text = textOf(asObjects(content).map(readBlock));
    return { result: toolResult(toolUseId, text, { failed: status === "error" }) };
  }
  if (block.reasoningContent) {
    return { reasoning: asString(asObject(asObject(block.reasoningContent).reasoningText).text) };
  }
  if (block.citationsContent) {
    return { text: textOf(asObjects(asObject(block.citationsContent).content).map(readBlock), "assistant") };
  }
  if ("json" in block) return { text: JSON.stringify(block.json) };
  const media = ["image", "video", "audio", "document"].find((kind) => block[kind]);
  if (media || "text" in block) return { text: media ? mediaPlaceholder(media) : asString(block.text) };
  const [kind] = Object.keys(block);
  return kind === undefined || kind === "guardContent" ? {} : otherPiece(kind);
}

function readItem(message: JsonObject): Message[] {
  const role = roleOf(message.role);
  const pieces = asObjects(message.content).map(readBlock);
  // A result inside a reply is that of a tool which Bedrock ran.
  return messagesOf(role, role === "assistant" ? pieces.filter((piece) => !piece.result) : pieces);
}

function editResult(result: JsonObject, edit: TextEdit): JsonObject {
  const content = mapObjects(
    editContent(result.content, "tool", edit),
    (block) => "json" in block ? { json: editJsonResult(block.json, edit, (output) => ({ output })) } : block,
  );
  return { ...result, content };
}

function editItem(message: JsonObject, edit: TextEdit): JsonObject {
  const content = mapObjects(
    message.content,
    (block) => block.toolResult ? { toolResult: editResult(asObject(block.toolResult), edit) } : block,
  );
  return { ...message, content: editContent(content, roleOf(message.role), edit) };
}

function readUsage(counts: unknown): Usage | undefined {
  return normalUsage(counts, { cacheApart: "always" });
}

function readReply(body: JsonObject): Reply {
  return replyOf(readItem({ ...asObject(asObject(body.output).message), role: "assistant" }), {
    stopReason: asString(body.stopReason),
    usage: withTier(readUsage(body.usage), body.serviceTier),
  });
}

function assemble(events: JsonObject[]): JsonObject {
  const body: JsonObject = {};
  const blocks: { index: unknown; text: string; reasoning: string; input: string; toolUse?: unknown }[] = [];
  for (const event of events) {
    Object.assign(body, asObject(event.messageStop), asObject(event.metadata));
    const { contentBlockIndex, start, delta } = asObject(event.contentBlockStart ?? event.contentBlockDelta);
    if (!start && !delta) continue;
    // Gateways give parallel calls one index.
    let block = start ? undefined : blocks.findLast(({ index }) => index === contentBlockIndex);
    if (!block) blocks.push(block = { index: contentBlockIndex, text: "", reasoning: "", input: "" });
    const { text, reasoningContent, toolUse } = asObject(delta);
    block.toolUse ??= asObject(start).toolUse;
    block.text += asString(text) ?? "";
    block.reasoning += asString(asObject(reasoningContent).text) ?? "";
    block.input += asString(asObject(toolUse).input) ?? "";
  }
  const content = blocks.flatMap(({ text, reasoning, input, toolUse }) => [
    { reasoningContent: { reasoningText: { text: reasoning } } },
    toolUse ? { toolUse: { ...toolUse, input } } : { text },
  ]);
  return { ...body, output: { message: { content } } };
}

const definition: ToolShape = {
  read({ toolSpec }) {
    const { name, description, inputSchema } = asObject(toolSpec);
    return toolOf(name, description, asObject(inputSchema).json);
  },
  write: (tool, { toolSpec }) => ({
    toolSpec: {
      ...asObject(toolSpec),
      name: tool.name,
      description: tool.description || undefined,
      inputSchema: { json: schemaOf(tool) },
    },
  }),
};

function withTools(body: JsonObject, tools: Tool[]): JsonObject {
  const config = asObject(body.toolConfig);
  const list = writeToolList(config.tools, tools, definition);
  return { ...body, toolConfig: list.length ? { ...config, tools: list } : undefined };
}

/** Llama and Mistral refuse text beside a tool result, so there the hint goes inside the last one. */
function addHint(items: unknown[], text: string, model = ""): unknown[] {
  const last = hintPosition(items) - 1;
  const blocks = asObjects(asObject(items[last]).content);
  const at = blocks.findLastIndex(({ toolResult }) => toolResult);
  if (at < 0 || !(isMistral(model) || /llama/i.test(model))) {
    return withHintBlock(items, text, (text) => ({ text }));
  }
  const result = asObject(blocks[at].toolResult);
  const said = asObjects(result.content).map((block) => readBlock(block).text ?? "");
  const toolResult = { ...result, content: [{ text: `${said.join("\n")}\n\n${text}` }] };
  return items.with(last, { ...asObject(items[last]), content: blocks.with(at, { toolResult }) });
}

export const bedrock: Dialect = {
  name: "bedrock",
  matches: (path, body) => /\/converse(-stream)?$/.test(path) && Array.isArray(body.messages),
  items: (body) => asArray(body.messages),
  withItems: (body, messages) => ({ ...body, messages }),
  readItem,
  editItem,
  addHint,
  withoutSignedReasoning: (item) => withoutBlocks(item, (block) => "reasoningContent" in block),
  system: { read: (body) => body.system, write: (body, system) => ({ ...body, system }) },
  systemContent: (text) => [{ text }],
  toolList: (body) => asObject(body.toolConfig).tools,
  readTools: (list) => readToolList(list, definition),
  withTools,
  modelInUrl: /(?<=\/model\/).+(?=\/converse)/,
  readReply,
  readUsage,
  assemble,
  finishes: (event) => "messageStop" in event,
};
