import { basename } from "node:path";
import {
  asNumber,
  asObject,
  asObjects,
  asString,
  isObject,
  type JsonObject,
  withoutUndefined,
} from "../../../model/json.ts";
import type { Step, Trajectory } from "../../../model/trajectory.ts";
import { toolCall, toolResult } from "../../../wire/message.ts";
import { readUsage, usageOf } from "../../../wire/usage.ts";
import { outputText } from "../../messages/parts.ts";
import { parseTools } from "../../messages/tools.ts";
import type { RunBuilder, StepDraft } from "../../run_builder.ts";
import { asTime } from "../../values.ts";

/** Adds a trajectory's steps to a run, with those of its continuations and sub-agents. */
export class AtifSteps {
  readonly #read = new Set<JsonObject>();
  #sidechain?: number;

  /** `files` are the run's other files, by name. */
  constructor(private readonly run: RunBuilder, private readonly files: ReadonlyMap<string, unknown>) {}

  add(file: unknown, thread = 0): void {
    for (; isObject(file) && !this.#read.has(file); file = this.#continuation(file)) {
      this.#read.add(file);
      this.#addFile(file, thread);
    }
  }

  #continuation({ continued_trajectory_ref: path }: JsonObject): unknown {
    if (typeof path !== "string") return;
    if (!this.files.has(basename(path))) this.run.warn(`the run goes on in ${path}, which is not beside it`);
    return this.files.get(basename(path));
  }

  #addFile(file: JsonObject, ownThread: number): void {
    const agent = asObject(file.agent);
    this.run.addTools(parseTools(agent.tool_definitions));
    let previous: Step | undefined;
    for (const step of asObjects(file.steps)) {
      if (step.is_copied_context) continue;
      const isSidechain = asObject(step.extra).is_sidechain === true;
      const thread = isSidechain ? this.#sidechain ??= this.run.addThread({ parent: ownThread }) : ownThread;
      const draft = { ...draftOf(step, agent), thread };
      if (previous && agent.name === "claude-code" && isSameReply(previous, draft)) extend(previous, draft);
      else previous = this.run.add({ ...draft, start: startOf(draft, previous) });

      for (const result of asObjects(asObject(step.observation).results)) {
        for (const reference of asObjects(result.subagent_trajectory_ref)) {
          this.#addSubagent(reference, file, thread);
        }
        if (draft.role === "assistant") this.run.add({ ...resultOf(result, step), thread });
        else previous.text = [previous.text, outputText(result.content)].filter(Boolean).join("\n\n");
      }
    }
  }

  #addSubagent({ trajectory_id, trajectory_path }: JsonObject, file: JsonObject, parent: number): void {
    const embedded = asObjects(file.subagent_trajectories).find((entry) =>
      entry.trajectory_id === trajectory_id
    );
    const subagent = embedded ?? this.files.get(basename(asString(trajectory_path) ?? ""));
    if (!isObject(subagent)) {
      this.run.warn(`the sub-agent ${trajectory_path ?? trajectory_id} is not beside the run; skipped`);
    } else if (!this.#read.has(subagent)) {
      this.add(subagent, this.run.addThread({ label: asString(asObject(subagent.agent).name), parent }));
    }
  }
}

function draftOf(step: JsonObject, agent: JsonObject): StepDraft {
  const isEmpty = Array.isArray(step.message) && step.message.length === 0;
  const said = { text: isEmpty ? "" : outputText(step.message), end: asTime(step.timestamp) };
  if (step.source === "system" || step.source === "user") return { role: step.source, ...said };
  const { prompt_tokens, completion_tokens, cached_tokens, cost_usd, extra } = asObject(step.metrics);
  const counts = { prompt_tokens, completion_tokens, cached_tokens };
  const speaker = asString(step.source)?.replace(/^(agent|assistant)$/, "");
  const toolCalls = asObjects(step.tool_calls).map((call) =>
    toolCall(call.tool_call_id, call.function_name, call.arguments)
  );
  return {
    role: "assistant",
    ...said,
    // Harbor's converters put a note of their own where the model said nothing.
    text: said.text === `Executed ${toolCalls[0]?.name} ${toolCalls[0]?.id}` ? "" : said.text,
    reasoning: asString(step.reasoning_content),
    toolCalls,
    model: asString(step.model_name ?? agent.model_name),
    stopReason: asString(asObject(step.extra).stop_reason),
    cost: asNumber(cost_usd),
    injected: step.llm_call_count === 0,
    usage: prompt_tokens || completion_tokens ? readUsage({ ...asObject(extra), ...counts }) : undefined,
    name: speaker,
    hasUnknownRole: Boolean(speaker),
  };
}

function startOf({ role, end }: StepDraft, previous: Step | undefined): number | undefined {
  return role === "assistant" && end !== undefined ? previous?.end && Math.min(previous.end, end) : end;
}

/** The converter of Claude Code's logs makes a step of each block, and puts the tokens on only one. */
function isSameReply(previous: Step, draft: StepDraft): boolean {
  if (previous.role !== "assistant" || draft.role !== "assistant" || previous.thread !== draft.thread) {
    return false;
  }
  if (previous.usage && draft.usage) return false;
  return previous.toolCalls.length === 0 || (draft.end !== undefined && draft.end === previous.end);
}

function extend(reply: Step, more: StepDraft): void {
  const { text = "", reasoning, toolCalls = [], usage, cost, stopReason, end } = more;
  reply.text = text.startsWith(reply.text) ? text : [reply.text, text].filter(Boolean).join("\n\n");
  for (const call of toolCalls) reply.toolCalls.push(call);
  Object.assign(reply, withoutUndefined({ reasoning: reasoning || undefined, usage, cost, stopReason, end }));
}

function resultOf({ source_call_id, content, extra }: JsonObject, step: JsonObject): StepDraft {
  const failed = asObject(extra).is_error === true || asObject(extra).tool_result_is_error === true ||
    asObject(step.extra).tool_result_is_error === true;
  return toolResult(source_call_id, outputText(content), { failed });
}

export function totalsOf({ final_metrics }: JsonObject): Trajectory["totals"] {
  const totals = asObject(final_metrics);
  const usage = usageOf({
    input: totals.total_prompt_tokens,
    output: totals.total_completion_tokens,
    cacheRead: totals.total_cached_tokens,
  });
  return usage && withoutUndefined({ usage, cost: asNumber(totals.total_cost_usd) });
}
