// Keeps some tasks from the search, so that its winner can be confirmed on tasks that nothing was fitted to.

import { digestOf } from "../../model/digest.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import type { Site } from "../replay/request/replayable.ts";

export function taskOf({ taskId, task, key }: Trajectory): string {
  return taskId ?? task ?? key;
}

export interface Split {
  /** The steps with the mistake that are shown to the proposer and raced on, by their run. */
  seen: Site[][];
  /** Those that confirm a winner. With one task, they are the same steps. */
  confirming: Site[][];
  heldOut: Set<string>;
}

/** Holds out half of the tasks. The order is that of their digests, so a second search holds out the same ones. */
export function splitByTask(faulty: Site[][]): Split {
  const taskIn = ([{ run }]: Site[]) => taskOf(run);
  const tasks = [...new Set(faulty.map(taskIn))].sort((a, b) => digestOf(a, 8) < digestOf(b, 8) ? -1 : 1);
  if (tasks.length < 2) return { seen: faulty, confirming: faulty, heldOut: new Set() };
  const heldOut = new Set(tasks.slice(Math.floor(tasks.length / 2)));
  const { seen = [], confirming = [] } = Object.groupBy(
    faulty,
    (sites) => heldOut.has(taskIn(sites)) ? "confirming" : "seen",
  );
  return { seen, confirming, heldOut };
}
