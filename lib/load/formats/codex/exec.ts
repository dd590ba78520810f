// What `codex exec --json` prints, and the Codex SDK streams. It has neither the prompt nor the model.

import { asObject, asObjects, asString, type JsonObject } from "../../../model/json.ts";
import { errorText, ofType, toolCall, toolResult } from "../../../wire/message.ts";
import { readUsage } from "../../../wire/usage.ts";
import { firstItems } from "../../each_run.ts";
import type { Format } from "../../format.ts";
import { outputText } from "../../messages/parts.ts";
import { RunBuilder, type StepDraft } from "../../run_builder.ts";
import { openReply, runOfSession, sessionsIn, warnOfEarlyEnd } from "../../sessions.ts";
import { asText, exitError } from "../../values.ts";

/** An item of the type `error` is only a notice. */
const NOT_FOR_STEPS = new Set<unknown>(["web_search", "todo_list", "error"]);
const BOOKKEEPING = new Set<unknown>(["thread.started", "item.updated"]);

const idOf = ({ type, thread_id }: JsonObject) => type === "thread.started" ? asString(thread_id) : undefined;

export const codexExec: Format = {
  detect: (input) => firstItems(input).some((event) => idOf(asObject(event))),
  read: (input) =>
    sessionsIn(input, idOf, (events, id) => {
      const run = new RunBuilder();
      const steps: StepDraft[] = [];
      const open = new Set<unknown>();
      let [usage, ended]: [unknown, string | undefined] = [undefined, undefined];
      for (const { value, where } of events) {
        const event = asObject(value);
        const { type, item } = event;
        if (type === "item.started" || type === "item.completed") {
          const isRead = addItem(asObject(item), type === "item.completed", steps, open);
          if (!isRead && type === "item.completed") run.skip(ofType("item", asObject(item).type), where);
        } else if (type === "turn.started") ended = undefined;
        // Its counts are those of the whole session so far.
        else if (type === "turn.completed") [usage, ended] = [event.usage, "completed"];
        else if (type === "turn.failed" || type === "error") {
          const error = errorText(event.error ?? event);
          if (error !== steps.at(-1)?.error) steps.push({ role: "assistant", error });
          if (type === "turn.failed") ended = "failed";
        } else if (!BOOKKEEPING.has(type)) run.skip(ofType("line", type), where);
      }
      if (!ended) warnOfEarlyEnd(run);
      return runOfSession(run, [{ steps }], {
        id,
        format: "codex",
        statesCalls: true,
        stated: { ended },
        outcome: ended === "failed" ? { success: false, reason: steps.at(-1)?.error } : undefined,
        totals: { usage: readUsage(usage) },
      });
    }),
};

/** Says whether the item is understood. `open` holds the calls that have begun, and have no result yet. */
function addItem(item: JsonObject, isComplete: boolean, steps: StepDraft[], open: Set<unknown>): boolean {
  const { id, type, status, exit_code } = item;
  if (type === "agent_message" || type === "reasoning") {
    const field = type === "reasoning" ? "reasoning" : "text";
    const reply = isComplete ? openReply(steps) : undefined;
    if (reply) reply[field] = [reply[field], asText(item.text)].filter(Boolean).join("\n\n");
    return true;
  }
  const tool = toolOf(item);
  if (!tool) return NOT_FOR_STEPS.has(type);
  if (!open.delete(id)) openReply(steps).toolCalls.push(toolCall(id, tool.name, tool.input));
  if (!isComplete) return Boolean(open.add(id));
  const result = toolResult(id, tool.output, { failed: status === "failed" || status === "declined" });
  steps.push({ ...result, error: exitError(exit_code) ?? result.error });
  return true;
}

function toolOf(item: JsonObject): { name: unknown; input: unknown; output: string } | undefined {
  const { type, command, changes, server, tool } = item;
  switch (type) {
    case "command_execution":
      return { name: "shell", input: { command }, output: asText(item.aggregated_output) };
    case "file_change": {
      const output = asObjects(changes).map(({ kind, path }) => `${asText(kind)} ${asText(path)}`).join("\n");
      return { name: "apply_patch", input: { changes }, output };
    }
    case "mcp_tool_call": {
      const output = errorText(item.error) ?? outputText(item.result);
      return { name: `mcp__${asText(server)}__${asText(tool)}`, input: item.arguments, output };
    }
  }
}
