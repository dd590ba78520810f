// Divides the runs to write into tasks, and has them done here or on a cluster.

import { inTasks, readerSetup, TASK_WORK } from "../../../catalog/jobs/on_cluster.ts";
import type { Member } from "../../../catalog/member.ts";
import type { RunSet } from "../../../catalog/run_set.ts";
import type { IsolationOptions } from "../../../isolate/sandbox.ts";
import { stampOfBundle } from "../../../load/stamp.ts";
import type { Trajectory } from "../../../model/trajectory.ts";
import { userFilesOf } from "../../../motif/recipe.ts";
import { isS3 } from "../../../s3/address.ts";
import type { Cluster } from "../../../spark/cluster.ts";
import { type Day, dayOf, type Part } from "./day.ts";
import { executorUrl, type ExportSetup, type ExportTask } from "./executor.ts";
import type { PartWriter, Written } from "./part_writer.ts";

/** A task holds a row group in memory for each of its days. */
const DAYS_PER_TASK = 32;

/** The runs of one task, each with the part that it goes in. */
export type Task = Map<Member, Part>;

export function dayOfRun(member: Member): string {
  return dayOf(member.own("began"));
}

function workOf([{ log }]: Member[]): number {
  const { files } = log.origin;
  return files ? stampOfBundle(files).work : 0;
}

/** The logs of one day stay together, so that a day has few parts. */
export function tasksOf(members: Member[], days: Map<string, Day>): Task[] {
  const spans = new Map(
    [...days.keys()].sort().map((day, place) => [day, Math.floor(place / DAYS_PER_TASK)]),
  );
  const inOrder = [...Map.groupBy(members, dayOfRun)].sort(([a], [b]) => a < b ? -1 : 1).flatMap(([, own]) =>
    own
  );
  return [...Map.groupBy(inOrder, (member) => spans.get(dayOfRun(member))).values()]
    .flatMap((span) => inTasks([...Map.groupBy(span, ({ log }) => log).values()], workOf, TASK_WORK))
    .map((logs) => {
      const parts = new Map<string, Part>();
      const partOf = (member: Member) =>
        parts.getOrInsertComputed(dayOfRun(member), (day) => days.get(day)!.newPart());
      return new Map(logs.flat().map((member) => [member, partOf(member)]));
    });
}

async function* runsOf(task: Task, set: RunSet): AsyncGenerator<[Part, Trajectory]> {
  for await (const [member, run] of set.runs([...task.keys()])) yield [task.get(member)!, run];
}

function forExecutor(task: Task): ExportTask {
  return [...Map.groupBy(task, ([{ log }]) => log)].map(([{ origin }, own]) => ({
    files: { ...origin.files!, stamp: undefined },
    runs: Object.fromEntries(own.map(([member, part]) => [member.own("key"), { ...member.setFields, part }])),
  }));
}

async function doOnCluster(
  cluster: Cluster,
  tasks: Task[],
  set: RunSet,
  { tables, cleaning, detectors }: PartWriter,
  { out, timeLimit, onLog }: IsolationOptions & { out: string },
): Promise<Written[]> {
  const { lister } = set.finder;
  const recipes = detectors.map(({ recipe }) => recipe!);
  const usesStore = isS3(out) || set.members.some(({ log }) => log.origin.files?.objects);
  const setup: ExportSetup = {
    ...await readerSetup(lister.reader, usesStore),
    ...{ out, tables, text: cleaning.text, secrets: set.project.shapelessSecrets, recipes, timeLimit },
  };
  const program = { entry: executorUrl, userFiles: userFilesOf(recipes), setup };
  const written: Written[] = [];
  const total = tasks.reduce((sum, { size }) => sum + size, 0);
  let done = 0;
  for await (
    const [place, answer] of cluster.run<Written & { notes: string[] }>(program, tasks.map(forExecutor))
  ) {
    written[place] = answer;
    for (const note of answer.notes) onLog?.(note);
    const keys = new Set(answer.parts.flatMap(({ keys }) => keys));
    for (const member of tasks[place].keys()) if (!keys.has(member.key)) set.miss(member);
    lister.report(done += tasks[place].size, total);
  }
  return written;
}

/** What came of each task. Runs that are in memory, as a download's are, can only be written here. */
export async function doTasks(
  tasks: Task[],
  set: RunSet,
  writer: PartWriter,
  options: IsolationOptions & { out: string },
): Promise<Written[]> {
  const cluster = await set.finder.lister.cluster();
  const { here = [], away } = Object.groupBy(
    tasks,
    (task) => cluster && task.keys().every(({ log }) => !log.origin.runs) ? "away" : "here",
  );
  const written = await Array.fromAsync(here, (task) => writer.write(runsOf(task, set)));
  return away ? written.concat(await doOnCluster(cluster!, away, set, writer, options)) : written;
}
