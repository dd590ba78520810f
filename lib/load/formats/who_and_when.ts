import { asObject, asObjects, asString, isObject, type JsonObject } from "../../model/json.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import { formatOfValues } from "../each_run.ts";
import type { Format } from "../format.ts";
import { RunBuilder, type StepDraft } from "../run_builder.ts";
import { asId, asText, exitError } from "../values.ts";

export const whoAndWhen: Format = formatOfValues(isCase, readRun);

function isCase(value: unknown): value is JsonObject {
  return isObject(value) && typeof value.question === "string" && Array.isArray(value.history) &&
    "content" in asObject(value.history[0]);
}

/** Makes exactly one step of each entry, so that step numbers match the benchmark's labels. */
function readRun(value: JsonObject, id: string): Trajectory {
  const { question, question_ID, history, is_correct, is_corrected } = value;
  const run = new RunBuilder();
  asObjects(history).forEach((entry, origin) => run.add({ ...draftOf(entry), origin }));
  const success = is_correct ?? is_corrected;
  return run.finish({
    id,
    format: "who-and-when",
    statesCalls: true,
    task: asString(question),
    taskId: asId(question_ID),
    outcome: typeof success === "boolean" ? { success } : undefined,
  });
}

/** In a group chat, `role` is only how one member saw another: a named speaker is an agent, or the terminal. */
function draftOf({ role, name, content }: JsonObject): StepDraft {
  const text = asText(content);
  const speaker = asString(name ?? role);
  if (speaker === "human" || speaker === "user") return { role: "user", text };
  if (speaker?.replace("_", "").toLowerCase() !== "computerterminal") {
    return { role: "assistant", name: speaker, text };
  }
  return { role: "tool", name: speaker, text, error: exitError(text.match(/^exitcode: (\d+)/)?.[1]) };
}
