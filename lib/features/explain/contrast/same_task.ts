// Groups runs by task. A benchmark may renumber its tasks between versions, and two customers may open with the same
// words, so the ids that users give are checked too.

import { append } from "../../../model/append.ts";
import type { Conduct } from "../../../motif/contrast/conduct.ts";

interface Tasked {
  tasks: string[];
  conduct: Conduct;
}

/** The ids of the runs that share one id, if those are at least half of the runs. */
function idsOfTask(runs: Tasked[]): Set<string> | undefined {
  const byId = Map.groupBy(
    runs.flatMap(({ conduct: { about } }) => about.map((id) => ({ id, about }))),
    ({ id }) => id,
  );
  const commonest = byId.values().reduce((most, each) => each.length > most.length ? each : most, []);
  if (commonest.length > 1 && commonest.length * 2 >= runs.length) {
    return new Set(commonest.flatMap(({ about }) => about));
  }
}

/** A run whose user gave none of its task's ids goes to the one task with the most alike ids, or to none. */
export function bySameTask<Run extends Tasked>(runs: readonly Run[]): Map<string, Run[]> {
  const groups = Map.groupBy(runs.filter(({ tasks }) => tasks.length), ({ tasks }) => tasks[0]);
  const [tasksWith, sizes, strays] = [new Map<string, string[]>(), new Map<string, number>(), [] as Run[]];
  for (const [task, own] of groups) {
    const ids = idsOfTask(own);
    if (!ids) continue;
    sizes.set(task, ids.size);
    for (const id of ids) append(tasksWith, id, task);
    const fits = Map.groupBy(
      own,
      ({ conduct: { about } }) => !about.length || about.some((id) => ids.has(id)),
    );
    groups.set(task, fits.get(true)!);
    for (const stray of fits.get(false) ?? []) strays.push(stray);
  }
  for (const run of strays) {
    const { about } = run.conduct;
    const shared = Map.groupBy(about.flatMap((id) => tasksWith.get(id) ?? []), (task) => task);
    const [best, next] = Array.from(shared, ([task, { length }]) => (
      { task, likeness: length / (about.length + sizes.get(task)! - length) }
    )).sort((a, b) => b.likeness - a.likeness);
    if (best && best.likeness > (next?.likeness ?? 0)) groups.get(best.task)!.push(run);
  }
  return groups;
}
