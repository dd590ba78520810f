import { HindcastError } from "./error.ts";
import { isObject, type JsonObject } from "./json.ts";
import { excerpt } from "./text.ts";
import type { Step, ToolCall, Trajectory } from "./trajectory.ts";

/** Runs are known by shape, so that a spread or a JSON round trip keeps one a run. */
export function isTrajectory(value: unknown): value is Trajectory {
  return isObject(value) && Array.isArray(value.steps) && Array.isArray(value.threads) && "id" in value;
}

export function stepAt(run: Trajectory, index: number): Step {
  const step = Number.isInteger(index) ? run.steps[index] : undefined;
  if (step) return step;
  const range = run.steps.length ? `its steps are 0 to ${run.steps.length - 1}` : "it has no steps";
  throw new HindcastError(`Run ${run.id} has no step ${index}: ${range}.`);
}

export function inFocus({ focus }: Trajectory, index: number): boolean {
  return !focus || (index >= focus.first && index <= focus.last);
}

export function focusedSteps({ focus, steps }: Trajectory): Step[] {
  return focus ? steps.slice(focus.first, focus.last + 1) : steps;
}

/** In milliseconds. An end before the start, as from two clocks, is no duration. */
export function elapsed(start: number | undefined, end: number | undefined): number | undefined {
  return start === undefined || end === undefined || end < start ? undefined : end - start;
}

/** Equal where the JSON is, in any order of keys. A string goes by its length, since escaping it is slow. */
function valueKey(value: unknown): string {
  if (typeof value === "string") return `${value.length}"${value}`;
  if (typeof value !== "object" || value === null) return `${JSON.stringify(value) ?? null},`;
  if (Array.isArray(value)) return `[${value.map(valueKey).join("")}]`;
  let key = "{";
  for (const name of Object.keys(value).sort()) key += valueKey(name) + valueKey((value as JsonObject)[name]);
  return `${key}}`;
}

/** Equal for calls of one tool with the same arguments, in whatever order. */
export function callKey({ name, input }: Omit<ToolCall, "id">): string {
  return `${name}\0${valueKey(input)}`;
}

export function inputText({ input }: ToolCall): string {
  return typeof input === "string" ? input : JSON.stringify(input) ?? "";
}

export function callText(call: ToolCall): string {
  return `${call.name}(${inputText(call)})`;
}

/** One line that lets a reader recognise a step: what it did, else what it said. */
export function stepExcerpt(step: Step, limit?: number): string {
  if (step.decision) return excerpt(`${step.decision.name}: ${step.decision.chosen}`, limit);
  const did = step.toolCalls.map(callText).join(" ");
  return excerpt(did || step.text || step.error || step.reasoning || step.name || "", limit);
}

type Answerable = Pick<Step, "role" | "toolCalls" | "toolCallId"> & { thread?: number };

/** Each answered call's result. Ids can repeat: a result answers the nearest call before it in its thread. */
export function resultsOf<Item extends Answerable>(steps: readonly Item[]): Map<ToolCall, Item> {
  const results = new Map<ToolCall, Item>();
  const open = new Map<string, ToolCall>();
  for (const step of steps) {
    for (const call of step.toolCalls) open.set(`${step.thread} ${call.id}`, call);
    const call = step.role === "tool" ? open.get(`${step.thread} ${step.toolCallId}`) : undefined;
    if (call && !results.has(call)) results.set(call, step);
  }
  return results;
}

/**
 * A copy with every field, set or not. Steps come in many layouts, and code that meets only this one is a tenth
 * faster. It does not equal its JSON, so it must not reach a caller.
 */
export function uniformStep(step: Step): Step {
  return {
    index: step.index,
    thread: step.thread,
    origin: step.origin,
    role: step.role,
    name: step.name,
    text: step.text,
    reasoning: step.reasoning,
    toolCalls: step.toolCalls,
    toolCallId: step.toolCallId,
    decision: step.decision,
    confidence: step.confidence,
    usage: step.usage,
    call: step.call,
    messageId: step.messageId,
    model: step.model,
    provider: step.provider,
    stopReason: step.stopReason,
    cost: step.cost,
    parent: step.parent,
    start: step.start,
    end: step.end,
    error: step.error,
    injected: step.injected,
    changed: step.changed,
  } satisfies Record<keyof Step, unknown>;
}

export function isStep(value: unknown): value is Step {
  return isObject(value) && typeof value.index === "number" && Array.isArray(value.toolCalls);
}
