import { fingerprintOf, openingOf } from "../../../load/identity.ts";
import { HindcastError } from "../../../model/error.ts";
import type { Skipped } from "../../../model/result.ts";
import { stepRefOf } from "../../../model/run_name.ts";
import type { Step, Tool, Trajectory } from "../../../model/trajectory.ts";
import { rejectionIn } from "../../../signals/rejection.ts";
import type { EditableRequest } from "../../../wire/request.ts";
import type { SavedStepRef } from "../types.ts";

/** A reply, in its run. */
export interface Site {
  run: Trajectory;
  step: Step;
}

/** What an agent had that its log lacks. */
export interface Supplied {
  system?: string;
  tools?: Tool[];
}

/** The request that stands for a step, before any fix. */
export interface StepRequest {
  request: EditableRequest;
  headers: Record<string, string>;
  /** Where it differs from what the agent sent. */
  notes: string[];
}

/** Says why one step cannot be replayed. An experiment goes on with its other steps. */
export class NotReplayable extends HindcastError {
  readonly skipped: Skipped;

  constructor({ run, step }: Site, reason: string) {
    super(`Step ${step.index} of run ${run.id} cannot be replayed: ${reason}.`);
    this.skipped = { source: `${run.id}, step ${step.index}`, reason };
  }
}

/** The step itself if it is a reply; for a tool result, the reply that made the call; for a rejection, the reply rejected. */
export function replyBehind({ run, step }: Site): Step | undefined {
  if (step.role === "assistant") return step;
  const previous = run.steps[step.index - 1];
  if (previous?.role === "assistant" && rejectionIn(step, previous) !== undefined) return previous;
  for (let index = step.index - 1; step.role === "tool" && index >= 0; index--) {
    const earlier = run.steps[index];
    const isInSight = earlier.thread === step.thread || earlier.thread === run.threads[step.thread]?.parent;
    if (isInSight && earlier.toolCalls.some(({ id }) => id === step.toolCallId)) return earlier;
  }
}

export function checkIsReply(site: Site): void {
  const { run, step } = site;
  if (step.role === "assistant") return;
  if (step.call?.dialect === "unknown") {
    throw new NotReplayable(site, "it is a call of an API that Hindcast does not read");
  }
  const caller = replyBehind(site);
  const next = run.steps.find(({ index, thread, role }) =>
    index > step.index && thread === step.thread && role === "assistant"
  );
  const others = [
    caller && `step ${caller.index} made the call`,
    next && `step ${next.index} is the next reply`,
  ];
  const advice = others.filter(Boolean).join(", and ");
  throw new NotReplayable(site, `it is a ${step.role} step, not a model's reply${advice && `; ${advice}`}`);
}

/** Cites a step for a saved result. The fingerprint shows later whether another run has replaced this one. */
export function savedStepRef({ run, step }: Site): SavedStepRef {
  return { ...stepRefOf(run, step.index), ...openingOf(run.key) && { fingerprint: fingerprintOf(run) } };
}
