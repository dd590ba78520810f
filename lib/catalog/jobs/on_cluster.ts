// A shared job on Spark. Executors do what local workers do, except that secrets are removed here, so that none
// has to be sent to them.

import process from "node:process";
import { MB } from "../../load/limits.ts";
import { stampOfBundle } from "../../load/stamp.ts";
import { redactValue } from "../../redact/redact.ts";
import type { Cluster } from "../../spark/cluster.ts";
import { redactedHead } from "../heads.ts";
import type { LogFiles } from "../member.ts";
import type { ExecutorAnswer, ExecutorSetup, ReaderSetup } from "./executor.ts";
import type { Job } from "./job.ts";
import type { FileResult, RunReader } from "./reader.ts";

/** A few seconds for one core: long beside what a task costs Spark, and short to do again. */
export const TASK_WORK = 256 * MB;
const FEWEST_TASKS = 16;

/** Groups items in their order, each group with about this much work. */
export function inTasks<Item>(
  items: readonly Item[],
  workOf: (item: Item) => number,
  most: number,
): Item[][] {
  const tasks: Item[][] = [];
  let work = Infinity;
  for (const item of items) {
    const own = workOf(item);
    if ((work += own) > most) [tasks[tasks.length], work] = [[], own];
    tasks.at(-1)!.push(item);
  }
  return tasks;
}

export async function readerSetup(
  { reading, downloads }: RunReader,
  usesStore: boolean,
): Promise<ReaderSetup> {
  return {
    reading,
    cwd: process.cwd(),
    access: usesStore ? await (await downloads.store()).accessForOthers() : undefined,
  };
}

/** The results of each task's files, with their places, as the tasks finish. */
export async function* resultsOnCluster(
  cluster: Cluster,
  reader: RunReader,
  { entry, userFiles, settings, onNote }: NonNullable<Job<unknown>["shared"]>,
  files: LogFiles[],
): AsyncGenerator<[place: number, FileResult][]> {
  const works = files.map((bundle) => stampOfBundle(bundle).work);
  const total = works.reduce((sum, work) => sum + work, 0);
  // The largest go first, so that no core is left alone with one at the end.
  const order = [...files.keys()].sort((a, b) => works[b] - works[a]);
  const places = inTasks(order, (place) => works[place], Math.min(TASK_WORK, total / FEWEST_TASKS));
  const setup: ExecutorSetup = {
    ...await readerSetup(reader, files.some(({ objects }) => objects)),
    settings,
  };
  const tasks = places.map((task) => task.map((place) => ({ ...files[place], stamp: undefined })));
  const { redact } = reader;
  for await (
    const [task, { found, notes }] of cluster.run<ExecutorAnswer>({ entry, userFiles, setup }, tasks)
  ) {
    for (const note of notes) onNote?.(note);
    yield found.map(({ heads, values, skipped, keeps }, at) => [
      places[task][at],
      reader.packed({
        heads: heads.map((head) => redactedHead(head, redact)),
        values: values.map((value) => JSON.stringify(redactValue(JSON.parse(value), redact))),
        skipped: skipped && { ...skipped, reason: redact(skipped.reason) },
        keeps,
      }),
    ]);
  }
}
