import type { SideRun } from "../side.ts";

/** Runs that would be interchangeable if nothing had changed. */
export interface Group {
  before: SideRun[];
  after: SideRun[];
}

/**
 * Groups the runs by task, where that covers at least half of the smaller set. Runs of a known task that the
 * other side lacks are left out, since a difference there could be the task's.
 */
export function groupByTask(before: SideRun[], after: SideRun[]): { groups: Group[]; tasks: number } {
  const keyOf = ({ profile }: SideRun) => profile.taskId ?? profile.task;
  const [old, now] = [Map.groupBy(before, keyOf), Map.groupBy(after, keyOf)];
  const isShared = (key: string | undefined) => key !== undefined && old.has(key) && now.has(key);
  const covers = (runs: SideRun[]) => runs.filter((run) => isShared(keyOf(run))).length * 2 >= runs.length;
  if (!covers(before.length < after.length ? before : after)) {
    return { groups: [{ before, after }], tasks: 0 };
  }
  // Sorted, so that the order of the files never changes a sampled p-value.
  const groups = [...now.keys()].filter(isShared).sort().map((key) => ({
    before: old.get(key) ?? [],
    after: now.get(key) ?? [],
  }));
  const unknown = (runs: SideRun[]) => runs.filter((run) => !run.profile.taskId && !isShared(keyOf(run)));
  const rest = { before: unknown(before), after: unknown(after) };
  const hasRest = rest.before.length > 0 && rest.after.length > 0;
  return { groups: hasRest ? [...groups, rest] : groups, tasks: groups.length };
}
