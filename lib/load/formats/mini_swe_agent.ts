import { asNumber, asObject, asObjects, asString, isObject, type JsonObject } from "../../model/json.ts";
import { isUnpriced } from "../../model/summary.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import { eachRun } from "../each_run.ts";
import type { Format } from "../format.ts";
import { parseMessage } from "../messages/message.ts";
import { parseReply } from "../messages/reply.ts";
import { metadataOf } from "../metadata.ts";
import { givenOutcome } from "../outcome.ts";
import { RunBuilder, type StepDraft } from "../run_builder.ts";
import { addStamped } from "../stamped.ts";
import { shellBlock } from "../text_actions/syntaxes.ts";
import { asId, asText, asTime, between, exitError, knownCost } from "../values.ts";

export const miniSweAgent: Format = {
  detect: ({ head }) => head.some(isTraj),
  read: (input) =>
    eachRun(
      input,
      ({ value, name }) =>
        isTraj(value) ? [readRun(isObject(value) ? value : { messages: value }, name)] : undefined,
      () => false,
    ),
};

/** The oldest files are a bare list, known only by how results come back, or by the prompt that asks for commands. */
function isTraj(value: unknown): boolean {
  if (isObject(value)) {
    return String(value.trajectory_format).startsWith("mini-swe-agent") ||
      "mini_version" in asObject(value.info);
  }
  return asObjects(value).some(({ role, content }) => {
    const text = asString(content) ?? asString(asObjects(content)[0]?.text) ?? "";
    return role === "system"
      ? text.includes("exactly ONE bash code block")
      : role === "user" && text.startsWith("<returncode>");
  });
}

function readRun({ messages, info, instance_id }: JsonObject, name: string): Trajectory {
  const run = new RunBuilder();
  const { config, model_stats, resolved, mini_version: version, exit_status: ended } = asObject(info);
  const model = asString(asObject(asObject(config).model).model_name);
  const listed = asObjects(messages);
  const callsInText = !listed.some(({ tool_calls, output }) => tool_calls || Array.isArray(output));
  const steps: StepDraft[] = [];
  listed.forEach((message, origin) => {
    const end = asTime(asObject(message.extra).timestamp ?? message.timestamp);
    const draft = draftOf(message, steps.at(-1), callsInText);
    if (!draft) return run.leaveOut(`message ${origin}: not a message; skipped`);
    if (draft.role === "assistant") draft.model ??= model;
    steps.push({ ...draft, origin, end });
  });
  addStamped(run, [steps]);

  const prompt = steps.find(({ role }) => role === "user")?.text ?? "";
  const cost = asNumber(asObject(model_stats).instance_cost);
  const isPriced = steps.some((step) => step.cost) && !steps.some(isUnpriced);
  return run.finish({
    id: asId(instance_id) ?? name,
    format: "mini-swe-agent",
    statesCalls: true,
    task: between(prompt, "Consider the following PR description:", "</pr_description>") ??
      between(prompt, "Please solve this issue:", "\nYou can execute bash commands"),
    taskId: asId(instance_id),
    outcome: givenOutcome({ success: resolved }),
    metadata: metadataOf({ agent: "mini-swe-agent", model, version, ended }),
    totals: cost && !isPriced ? { cost } : undefined,
  });
}

function draftOf(
  message: JsonObject,
  previous: StepDraft | undefined,
  callsInText: boolean,
): StepDraft | undefined {
  const extra = asObject(message.extra);
  if (message.role === "exit") {
    const error = extra.exit_status === "Submitted" ? undefined : asString(extra.exit_status);
    return { role: "span", name: "exit", text: asText(message.content), error };
  }
  // With the Responses API, the whole response stands in a message's place.
  const draft = Array.isArray(message.output) ? parseReply(message) : parseMessage(message).at(0);
  if (!draft) return;
  const { usage, model, provider, stopReason, cost } = isObject(extra.response)
    ? parseReply(extra.response)
    : draft;
  const paid = {
    ...draft,
    usage,
    model,
    provider,
    stopReason,
    cost: cost ?? knownCost(extra.cost),
  };
  const text = draft.text ?? "";
  if (draft.role === "assistant") {
    if (!callsInText) return paid;
    const command = asString(asObjects(extra.actions)[0]?.command);
    const actions = command === undefined ? shellBlock.read(text) : [{ name: "bash", input: { command } }];
    return { ...paid, toolCalls: actions.map((action) => ({ id: "", ...action, inText: true })) };
  }
  if (draft.role === "tool" || (callsInText && previous?.toolCalls?.length)) {
    const code = extra.returncode ?? between(text.slice(0, 200), "<returncode>", "</returncode>");
    return { ...draft, role: "tool", error: asString(extra.exception_info) || exitError(code) };
  }
  // A complaint about a reply's form takes that reply's place, and carries its tokens.
  const isComplaint = extra.interrupt_type === "FormatError" ||
    (callsInText && previous?.role === "assistant");
  return { ...paid, injected: isComplaint };
}
