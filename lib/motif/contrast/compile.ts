// The part of a declarative motif that compares a run with what passing runs of its task did.

import type { Past } from "../../model/motif.ts";
import type { Step, Trajectory } from "../../model/trajectory.ts";
import { valueDigest } from "../context/values.ts";
import type { Contrast } from "../declarative/types.ts";
import type { ReplyScore } from "../score_reply.ts";
import { type Conduct, conductOf, topicOf } from "./conduct.ts";
import { type Deviation, deviationOf, type Kind, rules, topicFor } from "./differences.ts";
import { wordsFor } from "./wording.ts";

type Task = Pick<Trajectory, "task" | "taskId">;

/** What a motif knows a task by: its id, then its text. */
export function taskDigests({ taskId, task }: Task): string[] {
  return [taskId && `id ${taskId}`, task && `text ${task.trim()}`].flatMap((name) =>
    name ? valueDigest(name) : []
  );
}

/** What a run with these `taskDigests` is held to, if the contrast knows its task. */
export function expectedIn({ tasks }: Contrast, digests: string[]): Set<string> | undefined {
  const expected = digests.map((digest) => tasks[digest]).find(Boolean);
  return expected && new Set(expected);
}

/** Says what a run does, where only the digests of what passing runs did are known. */
export function noteOn(kind: Kind, { found }: Deviation, whose = "passing runs"): string {
  const [{ name, passing }, shown] = [wordsFor(kind), found?.[2]];
  return `${name}${shown ? ` (${shown})` : ""}; ${whose} ${passing}.`;
}

function applying(contrasts: Contrast[], task: Task): [Contrast, Set<string>][] {
  const digests = taskDigests(task);
  return contrasts.flatMap((contrast) => {
    const expected = expectedIn(contrast, digests);
    return expected ? [[contrast, expected]] : [];
  });
}

/** A scan asks each cause about the same run, which is read once. */
const conductSoFar = {
  start: (): { conduct?: Conduct } => ({}),
  add: (state: { conduct?: Conduct }) => void delete state.conduct,
};

/** It waits for the end of the run, since a call that failed and was put right is no mistake. */
export function contrastHits(contrasts: Contrast[], { run, steps }: Past): { step: number; note: string }[] {
  const isFirstThread = steps[0] === run.steps[0];
  const hits = (isFirstThread ? applying(contrasts, run) : []).flatMap(([kind, expected]) => {
    const conduct = run.track(conductSoFar).conduct ??= conductOf(run.steps, run.metadata);
    const deviation = deviationOf(conduct, kind, expected);
    return deviation ? { step: deviation.step, note: noteOn(kind, deviation) } : [];
  });
  return [...new Map(hits.map((hit) => [hit.step, hit])).values()];
}

/** Judges a reply that follows `before`. It is the right behaviour if it does what the passing runs did. */
export function scoreAgainstPassing(
  contrasts: Contrast[],
  task: Task,
  before: readonly Step[],
  reply: Step,
): ReplyScore {
  const conduct = conductOf([...before, reply]);
  const has = (topic: string) => conduct.facts[topic]?.some(([, step]) => step === reply.index) ?? false;
  const scores = applying(contrasts, task).map(([kind, expected]) => {
    const { isNew, among } = rules[kind.difference];
    const deviation = deviationOf(conduct, kind, expected);
    // What is lacking may still come, unless this reply stops, or makes the call that it had to come before.
    const isDue = isNew || reply.toolCalls.length === 0 || among ||
      (kind.difference === "skipped-lookup" && conduct.firstChange === reply.index);
    const mistake = Boolean(isDue) && deviation?.step === reply.index;
    const avoidsCall = ["extra-call", "repeated-call", "unconfirmed", "skipped-question"].includes(
      kind.difference,
    );
    const acts = has(topicFor(kind)) || (among !== undefined && has(topicOf(among, kind.tool)));
    return { mistake, expected: !mistake && (avoidsCall || (acts && (Boolean(isNew) || !deviation))) };
  });
  const mistake = scores.some(({ mistake }) => mistake);
  return scores.length
    ? { mistake, expected: !mistake && scores.some(({ expected }) => expected) }
    : { mistake };
}
