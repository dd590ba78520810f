// The transcripts that Cursor writes for a project. They have the calls, and none of the results.

import { asObject, asString, isObject } from "../../../model/json.ts";
import { anthropic } from "../../../wire/dialects/anthropic.ts";
import { ofType } from "../../../wire/message.ts";
import { warnIn } from "../../beside.ts";
import type { Format, Input } from "../../format.ts";
import { RunBuilder, type StepDraft } from "../../run_builder.ts";
import { runOfSession } from "../../sessions.ts";
import { typedText } from "../../task.ts";
import { fromRandomId } from "../../unique_id.ts";

function isMessage(value: unknown): boolean {
  return isObject(value) && (value.role === "user" || value.role === "assistant") &&
    Object.keys(value).length === 2 && Array.isArray(asObject(value.message).content);
}

/** A prompt as it was typed. A message that has only Cursor's context is marked as injected. */
export function withoutContext(step: StepDraft): StepDraft {
  if (step.role !== "user") return step;
  const typed = typedText(step.text ?? "");
  return typed ? { ...step, text: typed } : { ...step, injected: true };
}

export const cursorTranscript: Format = {
  detect: ({ head }) => head.some(isMessage),
  read(input) {
    const run = new RunBuilder();
    const threads = [input, ...input.parts].map((file) => ({
      steps: stepsIn(file, run, file === input ? run.warn : warnIn(file, run.warn)),
    }));
    if (threads.some(({ steps }) => steps.some(({ toolCalls }) => toolCalls?.length))) {
      run.warn("Cursor's transcripts have no tool results, so no failed call shows");
    }
    const idScope = fromRandomId("cursor", input.stem) && "cursor-transcript";
    return runOfSession(run, threads, {
      id: input.stem,
      idScope,
      format: "cursor-transcript",
      stated: { agent: "cursor" },
    });
  },
};

function stepsIn(file: Input, run: RunBuilder, warn: (message: string) => void): StepDraft[] {
  return Array.from(file.records(warn)).flatMap(({ value, line }): StepDraft[] => {
    const { role, message, type, status, error } = asObject(value);
    if (isMessage(value)) return anthropic.readItem({ role, ...asObject(message) }).map(withoutContext);
    if (type !== "turn_ended" && type !== "metadata") run.skip(ofType("line", type), `line ${line}`);
    return status === "error" ? [{ role: "assistant", error: asString(error) || "The turn failed." }] : [];
  });
}
