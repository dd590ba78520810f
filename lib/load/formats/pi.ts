// pi's session files, and the events of `pi --mode json`, which hold the same messages.

import { asNumber, asObject, asObjects, asString, isObject, type JsonObject } from "../../model/json.ts";
import { joinPieces, ofType, type Piece, toolCall, toolResult } from "../../wire/message.ts";
import { readUsage } from "../../wire/usage.ts";
import { allItems, firstItems } from "../each_run.ts";
import type { Format } from "../format.ts";
import { outputText, readPart } from "../messages/parts.ts";
import { parseTools } from "../messages/tools.ts";
import { RunBuilder, type StepDraft } from "../run_builder.ts";
import { threadsOfTree, type TreeEntry } from "../session_trees.ts";
import { compaction, runOfSession } from "../sessions.ts";
import { asText, asTime, exitError, knownCost } from "../values.ts";

const BOOKKEEPING =
  /^(session(_info)?|(model|thinking_level)_change|label|custom|context_edit|(agent|turn|tool_execution|compaction|auto_\w+|queue)_\w+|message_(start|update))$/;

function isHeader(value: unknown): value is JsonObject {
  return isObject(value) && value.type === "session" && typeof value.id === "string" && "cwd" in value;
}

export const pi: Format = {
  detect: (input) => isHeader(firstItems(input)[0]),
  read(input) {
    const run = new RunBuilder();
    const header = asObject(firstItems(input)[0]);
    const entries: TreeEntry[] = [];
    let model: string | undefined;
    let isOutput = false;
    for (const { value, where } of allItems(input, run.warn)) {
      const entry = asObject(value);
      const message = asObject(entry.message);
      model = asString(message.model ?? entry.modelId) ?? model;
      isOutput ||= entry.type === "message_end";
      const steps = stepsOf(entry, model);
      if (!steps) {
        run.skip(message.role ? ofType("message", message.role) : ofType("line", entry.type), where);
      }
      run.addTools(parseTools(asObjects(message.toolsAdded).map((tool) => ({ function: tool }))));
      entries.push({ id: entry.id, parent: entry.parentId, steps: steps ?? [] });
    }
    return runOfSession(run, threadsOfTree(entries), {
      id: String(header.id),
      idScope: isOutput ? "pi-output" : "pi",
      format: "pi",
      stated: { cwd: header.cwd },
    });
  },
};

function spendingOf(counts: unknown): Pick<StepDraft, "usage" | "cost"> {
  const usage = readUsage(counts, { cacheApart: true });
  return usage?.input || usage?.output
    ? { usage, cost: knownCost(asObject(asObject(counts).cost).total) }
    : {};
}

/** Nothing for an entry that is not understood. `model` is the one last in use. */
function stepsOf(entry: JsonObject, model?: string): StepDraft[] | undefined {
  const end = asTime(entry.timestamp);
  // A fork copies entries with their ids and times.
  const messageId = asString(entry.id) && `pi-${entry.id}-${end}`;
  const call = { model: asString(entry.model) ?? model, ...spendingOf(entry.usage), messageId, end };
  switch (entry.type) {
    case "message":
    case "message_end":
      return stepsOfMessage(asObject(entry.message), end, messageId);
    case "compaction":
    case "branch_summary":
      return compaction(asString(entry.summary), call);
    case "compaction_end": {
      const { summary, usage } = asObject(entry.result);
      return compaction(asString(summary), { model, ...spendingOf(usage) });
    }
    case "usage":
      return [{ role: "span", name: asString(entry.kind) ?? "model call", ...call }];
    case "custom_message":
      return [{ role: "user", text: outputText(entry.content), injected: true, end }];
    default:
      return BOOKKEEPING.test(String(entry.type)) ? [] : undefined;
  }
}

function pieceOf(part: JsonObject): Piece {
  return part.type === "toolCall" ? { call: toolCall(part.id, part.name, part.arguments) } : readPart(part);
}

function stepsOfMessage(message: JsonObject, written?: number, messageId?: string): StepDraft[] | undefined {
  const { role, content, stopReason } = message;
  const time = asTime(message.timestamp);
  const end = written ?? time;
  const text = outputText(content);
  switch (role) {
    case "assistant":
      return [{
        ...joinPieces(
          "assistant",
          typeof content === "string" ? [{ text }] : asObjects(content).map(pieceOf),
        ),
        ...spendingOf(message.usage),
        model: asString(message.model),
        stopReason: asString(message.rawStopReason ?? stopReason),
        error: stopReason === "error" ? asText(message.errorMessage) || "The call failed." : undefined,
        messageId,
        start: time,
        end: written ?? (time && time + (asNumber(message.durationMs) ?? 0)),
      }];
    case "toolResult": {
      const facts = { name: message.toolName, failed: message.isError === true };
      return [{ ...toolResult(message.toolCallId, text === "[]" ? "" : text, facts), end }];
    }
    case "system": {
      const prompt = [text, ...Object.values(asObject(message.sections))].filter(Boolean).join("\n\n");
      return prompt ? [{ role, text: prompt, end }] : [];
    }
    case "user":
    case "custom":
    case "hookMessage":
      return [{ role: "user", text, injected: role !== "user", end }];
    case "bashExecution": {
      // A command that the person ran, with `!`.
      const said = [`$ ${asText(message.command)}`, asText(message.output), exitError(message.exitCode)];
      return [{ role: "user", text: said.filter(Boolean).join("\n"), injected: true, end }];
    }
  }
}
