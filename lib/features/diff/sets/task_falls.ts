// Each task is tested by itself, since one that has stopped working is lost in the mean of many that have not.

import { withoutUndefined } from "../../../model/json.ts";
import { excerpt } from "../../../model/text.ts";
import { boschlooFall } from "../../../stats/boschloo.ts";
import type { Rate } from "../../../stats/fisher.ts";
import { wilson } from "../../../stats/wilson.ts";
import type { SideRun } from "../side.ts";
import type { ComparedTask, Measure, WorseTask } from "../types.ts";
import type { Group } from "./pairing.ts";

/** The most that the tests of all tasks together risk of a false alarm. */
const FALSE_ALARMS = 0.015;

export const TOO_FEW_FOR_ONE_TASK = "No task has enough runs to show that it alone has stopped working.";

export function rateOf(runs: SideRun[]): Rate {
  const judged = runs.filter(({ profile }) => profile.success !== undefined);
  return { hits: judged.filter(({ profile }) => profile.success).length, trials: judged.length };
}

/** The test of one task among `tasks`, with Bonferroni's correction. */
export class TaskTest {
  #known = new Map<string, number>();

  constructor(private readonly tasks: number) {}

  /** The corrected p-value. A lone task is left to the test of success, which is the same question. */
  p(before: Rate, after: Rate): number {
    if (this.tasks < 2 || after.hits * before.trials >= before.hits * after.trials) return 1;
    const key = [before.hits, before.trials, after.hits, after.trials].join();
    return this.#known.getOrInsertComputed(key, () => Math.min(1, this.tasks * boschlooFall(before, after)));
  }

  fell(before: Rate, after: Rate): boolean {
    return this.p(before, after) <= FALSE_ALARMS;
  }
}

function measureOf({ name, p }: WorseTask, before: Rate, after: Rate): Measure {
  const [old, now] = [wilson(before.hits, before.trials), wilson(after.hits, after.trials)];
  const value = now.value - old.value;
  return {
    type: "task",
    name,
    summary: `Task ${name} fell from ${before.hits} of ${before.trials} to ${after.hits} of ${after.trials}`,
    material: true,
    regression: true,
    significant: true,
    scale: "difference",
    before: old,
    after: now,
    // Newcombe's interval, from the two Wilson intervals.
    effect: {
      value,
      low: value - Math.hypot(now.value - now.low, old.high - old.value),
      high: value + Math.hypot(now.high - now.value, old.value - old.low),
    },
    p,
    q: p,
  };
}

function nameOf({ taskId, task, id, variant }: SideRun, isByVariant: boolean): string {
  // A baseline knows its tasks only by their digests.
  const name = excerpt(String(taskId ?? task ?? id ?? "(unnamed)"), 80);
  return isByVariant && variant !== undefined ? `${name} (${variant})` : name;
}

/** `groups` has one for each task. `canFall` says whether any could have been shown to fall by itself. */
export function compareTasks(groups: Group[]) {
  const rated = groups.map((group) => ({
    runs: group,
    before: rateOf(group.before),
    after: rateOf(group.after),
  }))
    .filter(({ before, after }) => before.trials > 0 && after.trials > 0);
  const test = new TaskTest(rated.length);
  const isByVariant = new Set(rated.map(({ runs }) => runs.after[0].variant)).size > 1;
  const byTask: ComparedTask[] = [];
  const worseTasks: WorseTask[] = [];
  const measures: Measure[] = [];
  for (const { runs, before, after } of rated) {
    const name = nameOf(runs.after[0].id ? runs.after[0] : runs.before[0], isByVariant);
    const counts = ({ hits, trials }: Rate) => ({ passed: hits, tries: trials });
    const compared = { name, old: counts(before), new: counts(after) };
    byTask.push(compared);
    const rates = { before: before.hits / before.trials, after: after.hits / after.trials };
    if (rates.after >= rates.before) continue;
    const { id = "", taskId, reason } = runs.after.find(({ profile }) => profile.success === false)!;
    const verdict = { p: test.p(before, after), regression: test.fell(before, after) };
    worseTasks.push(withoutUndefined({ ...compared, taskId, trajectory: id, reason, ...rates, ...verdict }));
    if (verdict.regression) measures.push(measureOf(worseTasks.at(-1)!, before, after));
  }
  const { compare } = new Intl.Collator("en", { numeric: true });
  return {
    byTask: byTask.sort((a, b) => compare(a.name, b.name)),
    worseTasks: worseTasks.sort((a, b) => a.p - b.p || (a.after - a.before) - (b.after - b.before)),
    measures: measures.sort((a, b) => a.p - b.p),
    canFall: rated.some(({ before, after }) =>
      test.fell({ ...before, hits: before.trials }, { ...after, hits: 0 })
    ),
  };
}
