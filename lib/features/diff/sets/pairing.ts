import type { SideRun } from "../side.ts";

/** Runs that would be interchangeable if nothing had changed. */
export interface Group {
  before: SideRun[];
  after: SideRun[];
}

/** One group for each task that both sides have. Where they share a variant, each is paired only with itself. */
export function sharedTasks(before: SideRun[], after: SideRun[]): Group[] {
  const variants = new Set(before.map(({ profile }) => profile.variant));
  const isByVariant = after.some(({ profile: { variant } }) =>
    variant !== undefined && variants.has(variant)
  );
  const keyOf = ({ profile: { taskId, task, variant } }: SideRun) =>
    (taskId ?? task) && `${taskId ?? task}${isByVariant ? ` ${variant}` : ""}`;
  const [old, now] = [Map.groupBy(before, keyOf), Map.groupBy(after, keyOf)];
  // Sorted, so that the order of the files never changes a sampled p-value.
  return [...now.keys()].filter((key) => key !== undefined && old.has(key)).sort()
    .map((key) => ({ before: old.get(key)!, after: now.get(key)! }));
}

/**
 * Groups the runs by task, where that covers at least half of the smaller set. Runs of a known task that the
 * other side lacks are left out, since a difference there could be the task's.
 */
export function groupByTask(before: SideRun[], after: SideRun[]): { groups: Group[]; tasks: number } {
  const groups = sharedTasks(before, after);
  const unpaired = (side: keyof Group, runs: SideRun[]) => {
    const paired = new Set(groups.flatMap((group) => group[side]));
    return runs.filter((run) => !paired.has(run));
  };
  const left = { before: unpaired("before", before), after: unpaired("after", after) };
  const [smaller, leftOfIt] = before.length < after.length ? [before, left.before] : [after, left.after];
  if (leftOfIt.length * 2 > smaller.length) return { groups: [{ before, after }], tasks: 0 };
  const unknown = (runs: SideRun[]) => runs.filter((run) => !run.profile.taskId);
  const rest = { before: unknown(left.before), after: unknown(left.after) };
  const hasRest = rest.before.length > 0 && rest.after.length > 0;
  return { groups: hasRest ? [...groups, rest] : groups, tasks: groups.length };
}
