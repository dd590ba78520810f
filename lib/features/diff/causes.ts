// Which of the new runs' causes of failure the old runs had too.

import { withoutUndefined } from "../../model/json.ts";
import type { Cause } from "../explain/types.ts";
import { digest } from "./profile.ts";
import type { SavedCause, Side } from "./side.ts";
import type { ComparedCause, SetDiff } from "./types.ts";

function savedCause({ name, basis, motif, runs }: Cause): SavedCause {
  const { name: motifName, description: _description, advice: _advice, ...pattern } = motif;
  // The motif of a check's reason may be empty, and is then like every other. Its name stands for the reason.
  const test = basis === "check" ? motifName : pattern;
  // Counts in a name differ from one set of runs to the next.
  return { name: digest(name.replace(/\d+/g, "0")), motif: digest(JSON.stringify(test)), runs: runs.length };
}

/** What a side leaves for later runs to be compared with, without its text. A part that cannot be known is absent. */
export async function pastOf(side: Side): Promise<NonNullable<Side["past"]>> {
  const found = side.past ? undefined : await side.explain?.();
  side.past ??= found ? { causes: found.causes.map(savedCause), precedent: found.precedent() } : {};
  const hasFailures = side.runs.some(({ profile }) => profile.success === false);
  return hasFailures ? side.past : { ...side.past, causes: [] };
}

async function compareCauses(old: Side, causes: Cause[]): Promise<ComparedCause[]> {
  const [{ causes: earlier, precedent }, { failuresWith }] = [
    await pastOf(old),
    await import("../explain/precedent.ts"),
  ];
  const failed = old.runs.filter(({ profile }) => profile.success === false);
  const failedTasks = new Set(failed.map(({ profile }) => profile.taskId));
  return causes.map((cause) => {
    const [{ name, motif }, { use }] = [savedCause(cause), cause.motif];
    const same = earlier?.find((each) => each.name === name || each.motif === motif);
    // A mistake may have been there without standing out as a cause.
    const shown = use !== undefined
      ? failed.filter(({ profile }) => Object.hasOwn(profile.hits, use)).length
      : precedent && failuresWith(precedent, cause);
    // No count is kept of a rule that did not stand out, so it is new only to tasks that never failed.
    const isCounted = cause.basis === "rule"
      ? !cause.tasks.some(({ name }) => failedTasks.has(digest(name))) && !failedTasks.has(undefined)
      : shown !== undefined || failed.length === 0;
    const [{ trajectory, step, why }] = cause.runs;
    return withoutUndefined({
      name: cause.name,
      runs: cause.runs.length,
      before: same?.runs ?? (shown || (earlier && isCounted ? 0 : undefined)),
      example: { trajectory, step, why },
    });
  });
}

/** Adds the causes of the new runs' failures to a diff, and to each task that fell. */
export async function withCauses(diff: SetDiff, old: Side, causes: Cause[]): Promise<SetDiff> {
  // A task has the check's reason already.
  const causeOf = new Map(
    causes.filter(({ basis }) => basis !== "check").flatMap(({ name, runs }) =>
      runs.map(({ trajectory }) => [trajectory, name])
    ),
  );
  const worseTasks = diff.worseTasks.map((task) => {
    const cause = causeOf.get(task.trajectory);
    return cause === undefined ? task : { ...task, cause };
  });
  return { ...diff, worseTasks, causes: await compareCauses(old, causes) };
}
