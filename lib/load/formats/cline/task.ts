// A task of Cline's editor extension, or of its CLI before version 3: `api_conversation_history.json`.

import { basename, dirname } from "node:path";
import {
  asArray,
  asNumber,
  asObject,
  asObjects,
  asString,
  type JsonObject,
  parseIfJson,
} from "../../../model/json.ts";
import { anthropic } from "../../../wire/dialects/anthropic.ts";
import { usageOf } from "../../../wire/usage.ts";
import { allItems } from "../../each_run.ts";
import type { Format } from "../../format.ts";
import { RunBuilder, type StepDraft } from "../../run_builder.ts";
import { runOfSession } from "../../sessions.ts";
import { asText, asTime, between, exitError, knownCost } from "../../values.ts";

/** What Cline adds to every message of the user's. */
const CONTEXT = /^\s*(<environment_details>|# (task_progress|TODO LIST)\b)/;
const RESULT = /^\[\w+(?: [^]*?)?\] Result:|^Skipping tool (?=\[)/;
const FAILURE = /^(The tool execution failed with the following error|The user denied this operation)/;
const FROM_HARNESS = /^\s*\[(ERROR|TASK RESUMPTION)\]/;

export const clineTask: Format = {
  detect({ head }) {
    const texts = asObjects(asObject(asArray(head[0])[0]).content).map(({ text }) => asText(text));
    return texts.some((text) => text.startsWith("<task>")) && texts.some((text) => CONTEXT.test(text));
  },
  read(input, { place }) {
    const run = new RunBuilder();
    const requests = requestsByReply(
      asObjects(input.parts.find(({ stem }) => stem === "ui_messages")?.head[0]),
    );
    const steps = Array.from(allItems(input, run.warn)).flatMap(({ value, where }, origin) => {
      const message = asObject(value);
      if (message.role !== "user" && message.role !== "assistant") {
        run.skip("message", where);
        return [];
      }
      const said = message.role === "user" ? promptsOf(message) : replyOf(message, requests.get(origin));
      return said.map((step, place) => ({
        ...step,
        origin,
        isNewlyRead: place > 0 && step.role === "user",
        end: asTime(message.ts),
      }));
    });
    // The folder is named for the task, by the millisecond at which it began.
    const folder = basename(dirname(place ?? input.name));
    const id = /^(\d{13}|[\da-f-]{36})$/.test(folder) ? folder : undefined;
    const task = between(steps[0]?.text ?? "", "<task>", "</task>");
    return runOfSession(run, [{ steps }], {
      id: id ?? input.stem,
      idScope: id && "cline",
      format: "cline",
      task,
    });
  },
};

/** What the screen showed of each model call, by the place of its reply in the history. */
function requestsByReply(shown: JsonObject[]): Map<number, JsonObject> {
  return new Map(
    shown.filter(({ say }) => say === "api_req_started").map(
      ({ text, conversationHistoryIndex: last }, count) => {
        return [(asNumber(last) ?? 2 * count - 1) + 2, asObject(parseIfJson(text))];
      },
    ),
  );
}

function replyOf({ content, modelInfo, metrics }: JsonObject, request: JsonObject = {}): StepDraft[] {
  const { modelId, providerId } = asObject(modelInfo);
  const { tokens, cost = request.cost } = asObject(metrics);
  const { prompt = request.tokensIn, completion = request.tokensOut, cached } = asObject(tokens);
  const { cacheReads: cacheRead = cached, cacheWrites: cacheWrite } = request;

  // Only Cline's client for OpenAI-compatible servers leaves the cached tokens in the input.
  const usage = usageOf({ input: prompt, output: completion, cacheRead, cacheWrite }, {
    cacheApart: providerId !== "openai",
  });
  const facts = { model: asString(modelId), usage, cost: knownCost(cost) };
  return anthropic.readItem({ role: "assistant", content }).map((reply) => ({ ...reply, ...facts }));
}

/** One step for each result in the message, and one for whatever comes before them. */
function promptsOf({ content }: JsonObject): StepDraft[] {
  const groups: unknown[][] = [];
  for (const block of Array.isArray(content) ? asObjects(content) : [{ type: "text", text: content }]) {
    const text = asText(block.text);

    if (groups.length === 0 || RESULT.test(text.slice(0, 10_000))) groups.push([]);
    groups.at(-1)!.push(block);
  }
  return groups.flatMap((blocks) => anthropic.readItem({ role: "user", content: blocks })).map((step) => {
    if (CONTEXT.test(step.text)) return { ...step, injected: true };
    const header = step.text.slice(0, 10_000).match(RESULT)?.[0] ?? "";
    if (!header && step.role !== "tool") return { ...step, injected: FROM_HARNESS.test(step.text) };
    const [said] = step.text.slice(header.length).trimStart().split(
      /\n+(?=<environment_details>|# (?:task_progress|TODO LIST))/,
    );
    const [opening] = said.split("\n", 1);
    const code = opening.match(/^Command failed with exit code (\d+)/)?.[1];
    return {
      ...step,
      error: step.error ?? exitError(code) ??
        (FAILURE.test(opening) ? said : header.startsWith("Skipping") ? step.text : undefined),
    };
  });
}
