// The AI SDK's stored messages. One holds a whole turn: several replies, and in each tool part a call with its result.

import { asObject, asObjects, asString, type JsonObject } from "../../model/json.ts";
import type { Message } from "../../wire/dialect.ts";
import { joinPieces, type Piece, toolCall, toolResult } from "../../wire/message.ts";
import { outputText, readPart } from "./parts.ts";

/** TanStack AI keeps a result as a part of its own, in the assistant's message. */
function isLoneResult(part: JsonObject): boolean {
  return part.type === "tool-result" && "state" in part && !("args" in part);
}

function isToolPart(part: JsonObject): boolean {
  if (isLoneResult(part)) return true;
  // A model message's `tool-call` has no result in it.
  if (part.type === "tool-call" || part.type === "tool-result") return "result" in part && "args" in part;
  return part.type === "dynamic-tool" || "toolInvocation" in part ||
    (String(part.type).startsWith("tool-") && "toolCallId" in part && "state" in part);
}

/** The message's parts if any is a tool part. Before version 4.2, its calls stood beside its text. */
export function uiPartsOf({ parts, content, toolInvocations }: JsonObject): JsonObject[] | undefined {
  const listed = asObjects(parts ?? content);
  if (listed.some(isToolPart)) return listed;
  const invoked = asObjects(toolInvocations).map((toolInvocation) => ({ toolInvocation }));
  return invoked.length > 0 ? [...invoked, { type: "text", text: content }] : undefined;
}

function resultOf(tool: JsonObject, name: string): Message | undefined {
  const { toolCallId: id, state, errorText, approval, isError } = tool;
  const { approved, reason } = asObject(approval);
  if (state === "output-denied" || approved === false) {
    return toolResult(id, ["The user denied the call.", reason].filter(Boolean).join(" "), {
      name,
      failed: true,
    });
  }
  if (state === "output-error") return toolResult(id, asString(errorText) ?? "", { name, failed: true });
  const output = tool.output ?? tool.result;
  if (output === undefined && state !== "output-available" && state !== "result") return undefined;
  return toolResult(id, outputText(output), { name, failed: (isError ?? asObject(output).isError) === true });
}

/** A reply ends at a `step-start`, or where the model speaks again after its calls. */
export function readUiParts(parts: JsonObject[]): Message[] {
  const messages: Message[] = [];
  let [pieces, results, calls, step]: [Piece[], Message[], number, unknown] = [[], [], 0, undefined];
  const endReply = () => {
    const reply = joinPieces("assistant", pieces);
    if (reply.text || reply.reasoning || reply.unread || calls > 0) messages.push(reply, ...results);
    [pieces, results, calls] = [[], [], 0];
  };
  const hasSteps = parts.some(({ type }) => type === "step-start");
  for (const part of parts) {
    if (!isToolPart(part)) {
      const piece = readPart(part);
      if (hasSteps ? part.type === "step-start" : calls > 0 && (piece.text || piece.reasoning)) endReply();
      pieces.push(piece);
      continue;
    }
    const tool = asObject(part.toolInvocation ?? part);
    if (tool.providerExecuted) continue;
    if (isLoneResult(part)) {
      results.push(readPart(part).result!);
      calls++;
      continue;
    }
    if (calls > 0 && tool.step !== step) endReply();
    const name = asString(tool.toolName) ?? String(part.type).slice("tool-".length);
    const result = resultOf(tool, name);
    pieces.push({ call: toolCall(tool.toolCallId, name, tool.input ?? tool.args ?? tool.rawInput) });
    if (result) results.push(result);
    [calls, step] = [calls + 1, tool.step];
  }
  endReply();
  return messages.length > 0 ? messages : [joinPieces("assistant", [])];
}
