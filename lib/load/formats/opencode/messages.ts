// An OpenCode message with its parts. Version 1 stores the parts apart, and version 2 as the message's `content`.

import { asObject, asObjects, asString, type JsonObject } from "../../../model/json.ts";
import {
  errorText,
  joinPieces,
  mediaPlaceholder,
  ofType,
  type Piece,
  toolCall,
  toolResult,
} from "../../../wire/message.ts";
import { usageOf } from "../../../wire/usage.ts";
import { outputText } from "../../messages/parts.ts";
import type { StepDraft } from "../../run_builder.ts";
import { compaction } from "../../sessions.ts";
import { asText, asTime, exitError, knownCost } from "../../values.ts";

const BOOKKEEPING = /^(step-start|step-finish|snapshot|patch|agent|retry|compaction|idle|[\w-]+-switched)$/;
/** Without a total, these versions' output counts include the reasoning of all models but Gemini. */
const EARLY_VERSION = /^(0|1\.[01])\./;

export interface StoredMessage {
  info: JsonObject;
  parts: JsonObject[];
}

/** Nothing for a message that is not understood. */
export function stepsOf({ info, parts }: StoredMessage, version: unknown): StepDraft[] | undefined {
  const kind = info.role ?? info.type;
  const end = asTime(asObject(info.time).created);
  const pieces = (some: JsonObject[]) => some.map(pieceOf);
  switch (kind) {
    case "user": {
      const all = [{ type: "text", text: info.text }, ...parts];
      const { text: typed, unread } = joinPieces("user", pieces(all.filter(({ synthetic }) => !synthetic)));
      const added = joinPieces("user", pieces(all.filter(({ synthetic }) => synthetic))).text;
      const said: StepDraft[] = [
        // `opencode run` puts quotes around an argument that has spaces.
        { role: "user", text: typed.replace(/^"([^"]* [^"]*)"(\n?)$/, "$1"), unread, end },
        { role: "user", text: added, injected: true, end },
      ];
      return said.filter(({ text, unread }) => text || unread);
    }
    case "synthetic":
    case "system":
    case "skill":
      return [{ role: "user", text: asText(info.text), injected: true, end }];
    case "shell": {
      const output = asText(asObject(info.output).output ?? info.output);
      return [{ role: "user", text: `$ ${asText(info.command)}\n${output}`, injected: true, end }];
    }
    case "compaction":
      return compaction(asString(info.summary), callOf(info, version));
    case "assistant":
      if (info.summary === true) {
        return compaction(joinPieces(kind, pieces(parts)).text, callOf(info, version));
      }
      return modelCalls({ info, parts }).flatMap((call) => {
        const tools = call.parts.filter(({ type }) => type === "tool");
        const results = tools.flatMap(resultOf);
        const facts = callOf(call.info, version);
        // A message is complete only when its tools are.
        const end = results[0]?.start ?? facts.end;
        return [{ ...joinPieces(kind, pieces(call.parts)), ...facts, end }, ...results];
      });
    default:
      return BOOKKEEPING.test(String(kind)) ? [] : undefined;
  }
}

/** Early versions keep a whole turn in one message, with a `step-finish` after each model call. */
function modelCalls({ info, parts }: StoredMessage): StoredMessage[] {
  const calls: StoredMessage[] = [{ info, parts: [] }];
  for (const part of parts) {
    if (part.type === "step-start" && calls.at(-1)!.parts.length > 0) calls.push({ info, parts: [] });
    const call = calls.at(-1)!;
    if (part.type === "step-finish") {
      const { tokens = info.tokens, cost = info.cost, reason = info.finish } = part;
      call.info = { ...info, tokens, cost, finish: reason };
    }
    call.parts.push(part);
  }
  return calls.map((call, place) => {
    const unfinished = place > 0 && call.info === info ? { tokens: undefined, cost: undefined } : {};
    const error = place === calls.length - 1 ? info.error : undefined;
    return { ...call, info: { ...call.info, ...unfinished, error } };
  });
}

function callOf(info: JsonObject, version: unknown): Omit<StepDraft, "role"> {
  const { input, output, reasoning, total, cache } = asObject(info.tokens);
  const { read: cacheRead, write: cacheWrite } = asObject(cache);
  const model = asString(info.modelID ?? asObject(info.model).id);
  const reasoningApart = !EARLY_VERSION.test(String(version)) || /gemini/.test(model ?? "");
  const counts = { input, output, reasoning, total, cacheRead, cacheWrite };
  const usage = input || output || cacheRead
    ? usageOf(counts, { cacheApart: "always", reasoningApart })
    : undefined;
  const { created, completed = created } = asObject(info.time);
  const { name, type, data = info.error } = asObject(info.error);
  const wasStopped = /abort/i.test(String(name ?? type));
  return {
    model,
    usage,
    cost: knownCost(info.cost),
    stopReason: wasStopped ? "aborted" : asString(info.rawFinish ?? info.finish),
    error: wasStopped
      ? undefined
      : asString(asObject(data).message) ?? asString(name) ?? errorText(info.error),
    // A fork copies messages under new ids, but with their times.
    messageId: usage && asTime(created) ? `opencode-${created}-${usage.input}-${usage.output}` : undefined,
    start: asTime(created),
    end: asTime(completed),
  };
}

function pieceOf(part: JsonObject): Piece {
  switch (part.type) {
    case "text":
      return part.ignored ? {} : { text: asString(part.text) };
    case "reasoning":
      return { reasoning: asString(part.text) };
    case "file":
      return { text: mediaPlaceholder(part.mime) };
    case "subtask":
      return { text: asString(part.prompt) };
    case "tool":
      return { call: toolCall(part.callID ?? part.id, part.tool ?? part.name, asObject(part.state).input) };
    default:
      return BOOKKEEPING.test(String(part.type)) ? {} : { unread: ofType("part", part.type) };
  }
}

function resultOf(part: JsonObject): StepDraft[] {
  const { status, output, content, error, metadata, time = part.time } = asObject(part.state);
  if (status !== "completed" && status !== "error") return [];
  const returned = asObjects(content).length > 0 ? outputText(content) : asText(output);
  const text = [errorText(error), returned].filter(Boolean).join("\n");
  // OpenCode turns a call that it cannot run into one of the tool `invalid`, which succeeds.
  const result = toolResult(part.callID ?? part.id, text, {
    failed: status === "error" || part.tool === "invalid",
  });
  const { exit = asObject(asObject(metadata).metadata).exit } = asObject(metadata);
  const { start, ran = start, end, completed = end } = asObject(time);
  return [{ ...result, error: result.error ?? exitError(exit), start: asTime(ran), end: asTime(completed) }];
}
