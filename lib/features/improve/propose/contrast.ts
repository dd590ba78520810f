// Puts a failing reply beside what a passing run did at the same point.

import type { Step, Trajectory } from "../../../model/trajectory.ts";
import type { Site } from "../../replay/request/replayable.ts";
import { taskOf } from "../split.ts";

const MOST_CONTRASTS = 4;
/** An experiment draws from 60 steps, so passing runs of this many tasks nearly always include theirs. */
const MOST_KEPT = 300;

export interface Contrast {
  failing: Site;
  passing?: Site;
}

/** One passing run for each task. */
export class PassingRuns {
  #byTask = new Map<string, Trajectory>();

  offer(run: Trajectory): void {
    if (run.outcome?.success && this.#byTask.size < MOST_KEPT) this.#byTask.getOrInsert(taskOf(run), run);
  }

  /** That of the run's own task, or else one of a task that is not held out. */
  like(run: Trajectory, heldOut: Set<string>): Trajectory | undefined {
    return this.#byTask.get(taskOf(run)) ?? [...this.#byTask].find(([task]) => !heldOut.has(task))?.[1];
  }
}

export const toolsCalled = ({ toolCalls }: Step): string => toolCalls.map(({ name }) => name).join();

export function repliesOf(run: Trajectory, thread: number): Step[] {
  return run.steps.filter((step) => step.role === "assistant" && step.thread === thread && !step.error);
}

/** The passing run's reply that follows the same calls, going back as far as the two agree. */
function counterpart({ run, step }: Site, passing: Trajectory): Step | undefined {
  const before = repliesOf(run, step.thread).filter(({ index }) => index < step.index).map(toolsCalled);
  const replies = repliesOf(passing, step.thread);
  const agreement = (at: number) => {
    let shared = 0;
    while (
      shared < Math.min(at, before.length) && toolsCalled(replies[at - 1 - shared]) === before.at(-1 - shared)
    ) {
      shared++;
    }
    // Of equals, the one nearest to the failing reply's own position.
    return shared - Math.abs(at - before.length) / (replies.length + before.length);
  };
  const scores = replies.map((_, at) => agreement(at));
  return replies[scores.indexOf(Math.max(...scores))];
}

/** A few failing steps, of different tasks where there are several. */
export function contrastsOf(seen: Site[][], passing: PassingRuns, heldOut: Set<string>): Contrast[] {
  const byTask = [...Map.groupBy(seen, ([{ run }]) => taskOf(run)).values()];
  const inTurn = [...byTask.map(([first]) => first), ...byTask.flatMap((runs) => runs.slice(1))];
  return inTurn.slice(0, MOST_CONTRASTS).map(([failing]) => {
    const run = passing.like(failing.run, heldOut);
    const step = run && counterpart(failing, run);
    return { failing, passing: step && { run, step } };
  });
}
