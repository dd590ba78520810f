// What `gemini --output-format stream-json` prints.

import { asObject, asObjects, asString, type JsonObject } from "../../model/json.ts";
import { totalSpending } from "../../model/summary.ts";
import { errorText, ofType, toolCall, toolResult } from "../../wire/message.ts";
import { readUsage } from "../../wire/usage.ts";
import { firstItems } from "../each_run.ts";
import type { Format } from "../format.ts";
import { RunBuilder, type StepDraft } from "../run_builder.ts";
import { openReply, runOfSession, sessionsIn, warnOfEarlyEnd } from "../sessions.ts";
import { asText, asTime } from "../values.ts";

const idOf = ({ type, session_id }: JsonObject) => type === "init" ? asString(session_id) : undefined;

export const geminiOutput: Format = {
  detect: (input) => firstItems(input).some((event) => idOf(asObject(event))),
  read: (input) =>
    sessionsIn(input, idOf, (events, id) => {
      const run = new RunBuilder();
      const steps: StepDraft[] = [];
      const results: JsonObject[] = [];
      for (const { value, where } of events) {
        const event = asObject(value);
        if (event.type === "result") results.push(event);
        else if (!addEvent(event, steps)) run.skip(ofType("line", event.type), where);
      }
      // Each model has its own counts, and no reply says which model gave it.
      const stats = asObjects(results.map(({ stats }) => stats));
      const [model, ...others] = new Set(stats.flatMap(({ models }) => Object.keys(asObject(models))));
      for (const step of steps) if (step.role === "assistant" && others.length === 0) step.model = model;
      const { status, error } = results.at(-1) ?? {};
      if (!status) warnOfEarlyEnd(run);
      return runOfSession(run, [{ steps }], {
        id,
        idScope: "gemini-cli-output",
        format: "gemini-cli",
        statesCalls: true,
        stated: { ended: status },
        outcome: status === "error" ? { success: false, reason: errorText(error) } : undefined,
        totals: { usage: totalSpending(stats.map((counts) => ({ usage: readUsage(counts) }))).usage },
      });
    }),
};

/** Says whether the event is understood. */
function addEvent(event: JsonObject, steps: StepDraft[]): boolean {
  const { type, role, tool_id } = event;
  const end = asTime(event.timestamp);
  if (type === "message" && role === "user") steps.push({ role, text: asText(event.content), end });
  else if (type === "tool_use" || (type === "message" && role === "assistant")) {
    const reply = Object.assign(openReply(steps), { end });
    if (type === "message") reply.text = (reply.text ?? "") + asText(event.content);
    else reply.toolCalls.push(toolCall(tool_id, event.tool_name, event.parameters));
  } else if (type === "tool_result") {
    const text = errorText(event.error) ?? asText(event.output);
    steps.push({ ...toolResult(tool_id, text, { failed: event.status === "error" }), end });
  } else if (type === "error") {
    if (event.severity !== "warning") steps.push({ role: "span", name: type, error: errorText(event), end });
  } else return type === "init";
  return true;
}
