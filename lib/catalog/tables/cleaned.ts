import type { Hit } from "../../model/motif.ts";
import type { Step, Trajectory } from "../../model/trajectory.ts";
import { type Redactor, redactValue, withShortMemory } from "../../redact/redact.ts";
import type { Member } from "../member.ts";

/** How text may leave. */
export interface Cleaning {
  redact: Redactor;
  /** False leaves out all that was said, and keeps names, numbers and decisions. */
  text: boolean;
}

/** A copy that is safe to write. Every export starts from it, so none can forget a field. */
export function cleanedRun(
  { exchanges: _packed, ...run }: Trajectory,
  { redact, text }: Cleaning,
): Trajectory {
  const kept: Trajectory = text ? { ...run, warnings: [] } : {
    ...run,
    task: undefined,
    outcome: run.outcome && { ...run.outcome, reason: undefined },
    steps: run.steps.map(withoutText),
    tools: run.tools.map(({ name }) => ({ name })),
    warnings: [],
  };
  return redactValue(kept, withShortMemory(redact));
}

export function cleanedHit(hit: Hit, { redact, text }: Cleaning): Hit {
  return redactValue({ ...hit, note: text ? hit.note : "" }, redact);
}

function withoutText(step: Step): Step {
  return {
    ...step,
    text: "",
    reasoning: undefined,
    toolCalls: step.toolCalls.map(({ id, name }) => ({ id, name, input: {} })),
    error: step.error === undefined ? undefined : "failed",
    changed: undefined,
  };
}

/** The columns that depend on the set that a run is in, in the order of `SET_COLUMNS`. */
export function setColumnsOf({ id, key, source, taskId, outcome }: Member, { redact, text }: Cleaning) {
  const clean = (value: string | undefined) => value === undefined ? null : redact(value);
  return {
    trajectory: redact(id),
    key,
    source: clean(source),
    task_id: clean(taskId),
    success: outcome?.success ?? null,
    reward: outcome?.reward ?? null,
    reason: text ? clean(outcome?.reason) : null,
  };
}
