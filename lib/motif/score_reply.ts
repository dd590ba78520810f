import { synchronous } from "../isolate/checks.ts";
import type { Motif } from "../model/motif.ts";
import { callKey } from "../model/steps.ts";
import type { Step, Trajectory } from "../model/trajectory.ts";
import { pastsBefore } from "../model/past.ts";

/** How a motif judges a fresh reply. */
export interface ReplyScore {
  mistake: boolean;
  /** Absent when the motif has no `expect`. */
  expected?: boolean;
}

/** The recorded results of those calls that the fresh reply makes again. Replay runs no tool, so only these are known. */
function knownResults(run: Trajectory, reply: Step): Step[] {
  const original = run.steps[reply.index];
  const later = run.steps.slice(reply.index + 1);
  return reply.toolCalls.flatMap((fresh) => {
    const same = original.toolCalls.find((call) => callKey(call) === callKey(fresh));
    const result = same && later.find((step) => step.thread === reply.thread && step.toolCallId === same.id);
    return result ? [{ ...result, toolCallId: fresh.id }] : [];
  });
}

/** Tests `sample` in the place of the reply at `index`. */
export function scoreReply(run: Trajectory, index: number, sample: Step, motif: Motif): ReplyScore {
  const { thread, changed } = run.steps[index];
  const reply = { ...sample, index, thread, changed };
  const pasts = pastsBefore(run, index);
  const past = pasts.before(reply);
  const expected = motif.expect && Boolean(synchronous(motif.expect(reply, past), "expect"));
  let mistake = false;
  for (const step of [reply, ...knownResults(run, reply)]) {
    mistake ||= Boolean(synchronous(motif.detect(step, past), "detect"));
    pasts.add(step);
  }
  const endsThread = reply.toolCalls.length === 0;
  if (endsThread) mistake ||= motif.end?.(past).some(({ step }) => step === index) ?? false;
  return expected === undefined ? { mistake } : { mistake, expected };
}
