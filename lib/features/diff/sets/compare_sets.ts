import { count } from "../../../model/text.ts";
import { firstNames } from "../../../render/format.ts";
import { sum } from "../../../stats/mean.ts";
import { sharedMotifs, type Side, type SideRun } from "../side.ts";
import type { Budget, ComparedSet, Measure } from "../types.ts";
import { judge } from "./judge.ts";
import { measurementOf } from "./measure.ts";
import { type Group, groupByTask, sharedTasks } from "./pairing.ts";
import { MOST_CHOICES, quantitiesOf } from "./quantities.ts";
import { compareTasks, TOO_FEW_FOR_ONE_TASK } from "./task_falls.ts";

/** What a sequential test has settled, where the new side's size depended on its outcomes. */
export interface Sequential {
  /** Whether success fell, over all tasks. */
  fell: boolean;
  /** Whether a run was made only because its task was in doubt. It counts for that task alone. */
  isExtra(run: SideRun): boolean;
}

function successNote(success: Measure | undefined): string | false {
  if (!success) return false;
  const { detectable, significant } = success;
  const tooSmall = "These sets are too small to show";
  if (detectable === undefined) {
    return `${tooSmall} any change in success, even from all to none. Record more runs.`;
  }
  if (significant) return false;
  if (detectable === 1) return `${tooSmall} a change in success, short of one from all to none.`;
  return `${tooSmall} a change in success of less than about ${
    count(Math.round(detectable * 100), "point")
  }.`;
}

/** What sets of this size were too small to show. */
function limitNotes(measures: Measure[]): (string | false)[] {
  const unmoved = measures.filter(({ significant, type }) => !significant && type !== "success");
  const blind = unmoved.filter(({ detectable }) => detectable === undefined).map(({ name }) => name);
  const sizes = unmoved.flatMap(({ name, scale, detectable = 1 }) =>
    scale === "ratio" && detectable > 1.005 ? `${Math.round((detectable - 1) * 100)}% in ${name}` : []
  );
  return [
    successNote(measures.find(({ type }) => type === "success")),
    blind.length > 0 && `Too few runs to show any change in: ${firstNames(blind, 5)}.`,
    sizes.length > 0 && `A rise of less than about ${sizes.join(", ")} would probably go unseen.`,
  ];
}

/** The fields of a `SetDiff` that a diff of two runs lacks, and the notes on them. */
export function compareSets(old: Side, now: Side, budget: Budget, sequential?: Sequential) {
  const even = now.runs.filter((run) => !sequential?.isExtra(run));
  const { groups, tasks } = groupByTask(old.runs, even);
  const { byTask, worseTasks, measures: fallen, canFall } = compareTasks(sharedTasks(old.runs, now.runs));
  const profiles = groups.flatMap(({ before, after }) => before.concat(after)).map(({ profile }) => profile);
  const { quantities, leftOut } = quantitiesOf(profiles, sharedMotifs(old, now));
  const measurements = quantities.flatMap((quantity) => measurementOf(quantity, groups) ?? []);
  const measures = judge(measurements, budget, { testsTasks: canFall, successFell: sequential?.fell });
  const examples = now.runs.flatMap((run) => run.examples);
  for (const measure of measures.filter(({ type }) => type === "motif")) {
    const example = examples.find(({ motif }) => motif === measure.name);
    if (example) measure.example = example;
  }
  const setOf = ({ runs }: Side, side: keyof Group): ComparedSet => ({
    runs: runs.length,
    compared: sum(groups.map((group) => group[side].length)),
    models: [...new Set(runs.flatMap(({ profile }) => profile.models))].sort(),
  });
  const [before, after] = [setOf(old, "before"), setOf(now, "after")];
  const [lostBefore, lostAfter] = [before.runs - before.compared, even.length - after.compared];
  const lost = `${count(lostBefore, "old run")} and ${count(lostAfter, "new run")}`;
  const unjudged = profiles.filter(({ success }) => success === undefined).length;
  const notes = [
    ...limitNotes(measures),
    byTask.length > 1 && !canFall && !sequential &&
    TOO_FEW_FOR_ONE_TASK,
    unjudged > 0 && measures.some(({ type }) => type === "success") &&
    `Success leaves out ${count(unjudged, "run")} with no outcome.`,
    !tasks && "The sets share too few tasks to be paired, so a difference may come from their tasks.",
    lostBefore + lostAfter > 0 && `Left out, for want of the same task on the other side: ${lost}.`,
    leftOut > 0 &&
    `Only the ${MOST_CHOICES} commonest tools and choices were compared, and ${leftOut} were not.`,
  ].filter((note) => note !== false);
  const gravity = ({ regression, material }: Measure) => Number(regression) + Number(material);
  return {
    before,
    after,
    tasks,
    changes: [...fallen, ...measures].filter(({ significant }) => significant).sort((a, b) =>
      gravity(b) - gravity(a)
    ),
    measures: measures.toSpliced(1, 0, ...fallen),
    byTask,
    worseTasks,
    notes,
  };
}
