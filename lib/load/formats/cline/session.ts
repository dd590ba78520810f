// The sessions of Cline's SDK, which its CLI has used since version 3: `<id>.messages.json`, with `<id>.json` beside it.

import {
  asObject,
  asObjects,
  asString,
  isObject,
  type JsonObject,
  parseIfJson,
} from "../../../model/json.ts";
import { anthropic } from "../../../wire/dialects/anthropic.ts";
import { toolResult } from "../../../wire/message.ts";
import { readUsage } from "../../../wire/usage.ts";
import { warnIn } from "../../beside.ts";
import type { Format, Input } from "../../format.ts";
import { outputText } from "../../messages/parts.ts";
import { RunBuilder, type StepDraft } from "../../run_builder.ts";
import { runOfSession } from "../../sessions.ts";
import { asText, asTime, knownCost } from "../../values.ts";

const TYPED = /^<user_(?:input|command)\b[^>]*>(.*)<\/user_(?:input|command)>$/s;

function isSession(value: unknown): boolean {
  return isObject(value) && Array.isArray(value.messages) && typeof value.sessionId === "string" &&
    "agent" in value && "updated_at" in value;
}

export const clineSession: Format = {
  detect: ({ head }) => isSession(head[0]),
  read(input) {
    const run = new RunBuilder();
    const valueOf = (file: Input) => asObject([...file.records(warnIn(file, run.warn))][0]?.value);
    const [session, ...parts] = [input, ...input.parts].map(valueOf);
    const manifest = parts.find(({ session_id }) => session_id === session.sessionId) ?? {};
    const threads = [session, ...parts.filter(isSession)].map(({ system_prompt, messages }, thread) => {
      const steps = asObjects(messages).flatMap(stepsOf).map((step) => ({
        ...step,
        isNewlyRead: thread > 0,
      }));
      const system: StepDraft = {
        role: "system",
        text: asText(system_prompt),
        end: steps[0]?.end,
        isNewlyRead: true,
      };
      return { steps: system.text && steps.length > 0 ? [system, ...steps] : steps };
    });
    const { branch } = asObject(asObject(manifest.metadata).git);
    return runOfSession(run, threads, {
      id: String(session.sessionId),
      idScope: "cline",
      format: "cline",
      stated: { version: asObject(session.origin).version, branch, cwd: manifest.cwd },
    });
  },
};

function stepsOf({ role, content, ts, id, modelInfo, metrics, metadata }: JsonObject): StepDraft[] {
  const end = asTime(ts);
  const results = asObjects(content).filter(({ type }) => type === "tool_result");
  const rest = Array.isArray(content) ? content.filter((block) => !results.includes(block)) : content;
  const said = results.length > 0 && asObjects(rest).length === 0
    ? []
    : anthropic.readItem({ role, content: rest });
  const counts = asObject(metrics);
  return [
    ...results.map(resultOf),
    ...said.map((step): StepDraft => {
      if (step.role !== "assistant") {
        const injected = asObject(metadata).userRunSpan === 0 ||
          /compaction/.test(asText(asObject(metadata).kind));
        return { ...step, text: step.text.replace(TYPED, "$1"), injected };
      }
      const usage = readUsage(counts);
      const model = asString(asObject(modelInfo).id);
      return { ...step, model, usage, cost: knownCost(counts.cost), messageId: `cline-${id}-${ts}` };
    }),
  ].map((step) => ({ ...step, end }));
}

/** Cline's own tools take several commands or files, and answer each with its own `success`. */
function resultOf({ tool_use_id, content, is_error }: JsonObject): StepDraft {
  const answers = asObjects([parseIfJson(content)].flat()).filter((answer) =>
    "query" in answer && "success" in answer
  );
  const text = answers.length === 0
    ? outputText(content)
    : answers.map(({ query, result, error }) =>
      (answers.length > 1 ? `${asText(query)}\n` : "") + (outputText(result) || asText(error))
    ).join("\n\n");
  const failure = answers.find(({ success }) => success === false);
  const step = toolResult(tool_use_id, text, { failed: is_error === true || failure !== undefined });
  return failure?.error ? { ...step, error: asText(failure.error) } : step;
}
