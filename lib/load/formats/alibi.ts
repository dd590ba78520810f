import { asObject, asString, isObject, type JsonObject } from "../../model/json.ts";
import { errorText } from "../../wire/message.ts";
import { allItems } from "../each_run.ts";
import type { Format } from "../format.ts";
import { parseReply } from "../messages/reply.ts";
import { parseTask } from "../messages/request.ts";
import { parseToolOutput } from "../messages/tool_io.ts";
import { RunBuilder, type StepDraft } from "../run_builder.ts";
import { asText, asTime } from "../values.ts";

/** The plain list of steps that agent-alibi's `diagnose` takes, where every field is optional. */
export const alibi: Format = {
  detect: ({ head: [steps] }) => Array.isArray(steps) && steps.slice(0, 8).some(isStep),
  *read(input) {
    const run = new RunBuilder();
    let task: string | undefined;
    let origin = 0;
    for (const { value, where } of allItems(input, run.warn)) {
      if (isObject(value)) {
        if (origin === 0 && value.type !== "tool") task = parseTask(value.inputs);
        run.addAll(draftsOf(value, run.steps.at(-1)), { origin, end: asTime(value.timestamp) });
      } else run.leaveOut(`${where}: not a step; skipped`);
      origin++;
    }
    yield run.finish({ id: input.stem, format: "agent-alibi", task });
  },
};

function isStep(value: unknown): boolean {
  return isObject(value) && !("role" in value) &&
    (isObject(value.inputs) || isObject(value.outputs) || "step_id" in value) &&
    ("type" in value || "name" in value || "step_id" in value);
}

function draftsOf(step: JsonObject, previous?: StepDraft): StepDraft[] {
  const { type, inputs, outputs } = step;
  const [name, error] = [asString(step.name), errorText(step.error)];
  const said = textOf(outputs) || textOf(inputs);
  switch (asString(type)?.toLowerCase()) {
    case "system":
      return [{ role: "system", name, text: said, error }];
    case "user":
    case "human":
      return [{ role: "user", name, text: said, error }];
    case "llm":
    case "assistant":
    case "ai": {
      const isStructured = ["choices", "generations", "tool_calls", "role"].some((key) =>
        key in asObject(outputs)
      );
      return [{ ...(isStructured ? parseReply(outputs) : { text: said }), role: "assistant", name, error }];
    }
    case "tool_result":
      return [{ role: "tool", name, text: said, error }];
    case "tool":
    case "tool_call":
    case "tool_use": {
      // Traces that were converted from messages hold a result's text as its input.
      if (!outputs && Object.keys(asObject(inputs)).join() === "content") {
        return [{ role: "tool", name, text: said, error }];
      }
      const wasAsked = previous?.toolCalls?.some((call) => call.name === name);
      const call: StepDraft = {
        role: "assistant",
        toolCalls: [{ id: "", name: name ?? "tool", input: inputs ?? {} }],
      };
      const result: StepDraft = { role: "tool", name, text: parseToolOutput(outputs).text || error, error };
      return [...(wasAsked ? [] : [call]), ...(outputs || error ? [result] : [])];
    }
    default:
      return [{ role: "span", name: name ?? asString(type), text: said, error }];
  }
}

/** The value of a lone field, such as `{ "text": … }`, and otherwise JSON. */
function textOf(fields: unknown): string {
  const values = isObject(fields) ? Object.values(fields) : [fields];
  if (values.length === 0) return "";
  return values.length === 1 && typeof values[0] === "string" ? values[0] : asText(fields);
}
