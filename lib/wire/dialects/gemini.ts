// Gemini, on its own API and on Vertex. Requests may spell any field in camelCase or in snake_case.

import { asArray, asObject, asObjects, asString, type JsonObject } from "../../model/json.ts";
import type { Tool, Usage } from "../../model/trajectory.ts";
import { confidenceFromLogprobs } from "../confidence.ts";
import { editContent, editJsonResult, hintPosition, mapObjects } from "../content.ts";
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
import { joinPartialCalls } from "../streamed_calls.ts";
import { readToolList, toolOf, type ToolShape, writeToolList } from "../tools.ts";
import { readUsage as normalUsage } from "../usage.ts";

/** The spelling of a field that an object uses. */
function keyOf(object: JsonObject, name: string): string {
  if (name in object) return name;
  const snake = name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return snake in object ? snake : name;
}

function field(object: JsonObject, name: string): unknown {
  return object[keyOf(object, name)];
}

/** Where a list is expected, one entry alone is accepted too. */
function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : value ? [value] : [];
}

/** A result must be an object, so clients wrap a text in one with a single field. */
function wrappedText(response: JsonObject): [key: string, text: string] | undefined {
  const [only, ...others] = Object.entries(response);
  const isWrapper = !others.length && /^(output|result|content|return_value|error)$/.test(only?.[0]);
  return isWrapper && typeof only[1] === "string" ? [only[0], only[1]] : undefined;
}

function readResult(result: JsonObject): Message {
  const response = asObject(result.response);
  const said = { text: wrappedText(response)?.[1] ?? JSON.stringify(response) };
  const text = textOf([said, ...asObjects(result.parts).map(readPart)]);
  return toolResult(result.id, text, { name: result.name, failed: Boolean(response.error) });
}

/** Notes on a part, and the tools that Google runs. */
const NOT_FOR_STEPS =
  /^(thought|executable_?code|code_?execution|tool_?(call|response)$|\w+metadata|media_?res)/i;

function readPart(part: JsonObject): Piece {
  if (typeof part.text === "string") return part.thought ? { reasoning: part.text } : { text: part.text };
  const [call, result] = [field(part, "functionCall"), field(part, "functionResponse")];
  if (call) return { call: toolCall(asObject(call).id, asObject(call).name, asObject(call).args) };
  if (result) return { result: readResult(asObject(result)) };
  const media = field(part, "inlineData") ?? field(part, "fileData");
  if (media) return { text: mediaPlaceholder(field(asObject(media), "mimeType")) };
  const other = Object.keys(part).find((key) => part[key] !== null && !NOT_FOR_STEPS.test(key));
  return other ? otherPiece(other) : {};
}

function readItem(content: JsonObject): Message[] {
  const role = roleOf(content.role);
  return messagesOf(role === "tool" ? "user" : role, asObjects(listOf(content.parts)).map(readPart));
}

function editResult(part: JsonObject, edit: TextEdit): JsonObject {
  const key = keyOf(part, "functionResponse");
  if (!part[key]) return part;
  const result = asObject(part[key]);
  const wrapped = wrappedText(asObject(result.response));
  const response = wrapped
    ? { [wrapped[0]]: edit(wrapped[1], "tool") }
    : editJsonResult(result.response ?? {}, edit, (output) => ({ output }));
  return { ...part, [key]: { ...result, response } };
}

function editItem(content: JsonObject, edit: TextEdit): JsonObject {
  const parts = mapObjects(listOf(content.parts), (part) => editResult(part, edit));
  return { ...content, parts: editContent(parts, roleOf(content.role), edit) };
}

function readUsage(counts: unknown): Usage | undefined {
  return normalUsage(counts, { reasoningApart: true });
}

function firstCandidate(body: JsonObject): JsonObject {
  return asObjects(body.candidates).find((candidate) => !candidate.index) ?? {};
}

function chosenTokens(candidate: JsonObject): unknown[] {
  return asArray(asObject(candidate.logprobsResult).chosenCandidates);
}

function blockReason(body: JsonObject): string | undefined {
  return asString(asObject(body.promptFeedback).blockReason);
}

function readReply(body: JsonObject): Reply {
  const candidate = firstCandidate(body);
  const messages = readItem({ ...asObject(candidate.content), role: "model" });
  const blocked = blockReason(body);
  return replyOf(messages, {
    model: asString(field(body, "modelVersion")),
    stopReason: asString(field(candidate, "finishReason")) ?? blocked,
    usage: readUsage(field(body, "usageMetadata")),
    confidence: confidenceFromLogprobs(chosenTokens(candidate), messages[0].toolCalls),
    error: blocked && `The prompt was blocked: ${blocked}.`,
  });
}

function assemble(chunks: JsonObject[]): JsonObject {
  const candidates = chunks.map(firstCandidate);
  const parts = candidates.flatMap((candidate) => asObjects(asObject(candidate.content).parts));
  const thought = parts.filter((part) => part.thought).map((part) => asString(part.text) ?? "").join("");
  const candidate = {
    content: {
      parts: [{ thought: true, text: thought }, ...joinPartialCalls(parts.filter((part) => !part.thought))],
    },
    finishReason: candidates.findLast((candidate) => candidate.finishReason)?.finishReason,
    logprobsResult: { chosenCandidates: candidates.flatMap(chosenTokens) },
  };
  const latest = chunks.reduce((all, chunk) => Object.assign(all, chunk), {});
  return { ...latest, candidates: [candidate] };
}

function schemaKey(entry: JsonObject): string {
  return entry.parameters ? "parameters" : keyOf(entry, "parametersJsonSchema");
}

const declaration: ToolShape = {
  read: (entry) => toolOf(entry.name, entry.description, entry[schemaKey(entry)]),
  write: ({ name, description, parameters }, entry) => ({
    ...entry,
    name,
    description,
    [schemaKey(entry)]: parameters,
  }),
};

function declarationsOf(list: unknown): unknown[] {
  return asObjects(listOf(list)).flatMap((group) => listOf(field(group, "functionDeclarations")));
}

/** Each group of declarations keeps its size, and the last takes what is new. */
function withTools(body: JsonObject, tools: Tool[]): JsonObject {
  const written = writeToolList(declarationsOf(body.tools), tools, declaration);
  const groups = asObjects(listOf(body.tools));
  let last = groups.findLastIndex((group) => field(group, "functionDeclarations"));
  if (last < 0) last = groups.push({ functionDeclarations: [] }) - 1;
  const list = groups.flatMap((group, index) => {
    const key = keyOf(group, "functionDeclarations");
    if (!group[key]) return [group];
    const share = written.splice(0, index === last ? Infinity : listOf(group[key]).length);
    return share.length ? [{ ...group, [key]: share }] : [];
  });
  const edited = { ...body, tools: list.length ? list : undefined };
  return tools.length ? edited : { ...edited, [keyOf(body, "toolConfig")]: undefined };
}

export const gemini: Dialect = {
  name: "gemini",
  matches: (path, body) => /(:|%3A)(stream)?generateContent$/i.test(path) && "contents" in body,
  items: (body) => listOf(body.contents),
  withItems: (body, contents) => ({ ...body, contents }),
  readItem,
  editItem,
  addHint: (items, text) => items.toSpliced(hintPosition(items), 0, { role: "user", parts: [{ text }] }),
  system: {
    read(body) {
      const instruction = field(body, "systemInstruction");
      return asString(instruction) ?? listOf(asObject(instruction).parts);
    },
    write(body, parts) {
      const key = keyOf(body, "systemInstruction");
      return { ...body, [key]: Array.isArray(parts) ? { ...asObject(body[key]), parts } : parts };
    },
  },
  systemContent: (text) => [{ text }],
  toolList: (body) => body.tools,
  readTools: (list) => readToolList(declarationsOf(list), declaration),
  withTools,
  modelInUrl: /(?<=\/models\/)[^/:%]+/,
  readReply,
  readUsage,
  assemble,
  finishes: (chunk) => Boolean(firstCandidate(chunk).finishReason ?? blockReason(chunk)),
};
