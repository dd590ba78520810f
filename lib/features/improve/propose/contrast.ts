// Puts a failing reply beside what a passing run did at the same point.

import type { Step, Trajectory } from "../../../model/trajectory.ts";
import type { Cause, CauseRun } from "../../explain/types.ts";
import { replyBehind, type Site } from "../../replay/request/replayable.ts";
import { taskOf } from "../split.ts";

const MOST_CONTRASTS = 4;
/** An experiment draws from 60 steps, so passing runs of this many tasks nearly always include theirs. */
const MOST_KEPT = 300;

export interface Contrast {
  failing: Site;
  /** What a cause says of the failing run. */
  why?: string;
  passing?: Site;
}

/** One passing run for each task, and those that a cause compares its runs with. */
export class PassingRuns {
  #byTask = new Map<string, Trajectory>();
  #cited = new Map<string, Trajectory | undefined>();
  #members: Map<string, CauseRun>;

  constructor(cause?: Cause) {
    this.#members = new Map(cause?.runs.map((member) => [member.key, member]));
    for (const { passing } of cause?.runs.slice(0, MOST_KEPT) ?? []) {
      if (passing) this.#cited.set(passing.key, undefined);
    }
  }

  offer(run: Trajectory): void {
    if (this.#cited.has(run.key)) this.#cited.set(run.key, run);
    if (run.outcome?.success && this.#byTask.size < MOST_KEPT) this.#byTask.getOrInsert(taskOf(run), run);
  }

  /** The passing run is the one that the cause names, else of the same task, else of one not held out. */
  contrastOf(failing: Site, heldOut: Set<string>): Contrast {
    const { why, passing: named } = this.#members.get(failing.run.key) ?? {};
    const cited = [named && this.#cited.get(named.key)].find((run) => run && !heldOut.has(taskOf(run)));
    const run = cited ?? this.#byTask.get(taskOf(failing.run)) ??
      [...this.#byTask].find(([task]) => !heldOut.has(task))?.[1];
    const citedStep = cited?.steps[named!.step];
    const citedReply = cited && citedStep && replyBehind({ run: cited, step: citedStep });
    // A cause cites a run's end where that run never makes the call, which does not show what it did instead.
    const isAlike = citedReply && toolsCalled(citedReply) === toolsCalled(failing.step);
    const step = isAlike ? citedReply : run && counterpart(failing, run);
    return { failing, why, passing: run && step && { run, step } };
  }
}

const toolsCalled = ({ toolCalls }: Step): string => toolCalls.map(({ name }) => name).join();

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

export function isOfOneTask({ failing, passing }: Contrast): boolean {
  return passing !== undefined && taskOf(passing.run) === taskOf(failing.run);
}

/**
 * For a wrong argument, leaves out the steps where a passing run called another tool, unless that leaves none. The
 * run had gone astray before, and a reply that gets back on track would count against every edit.
 */
export function whereSameCallIsDue(faulty: Site[][], { motif }: Cause, runs: PassingRuns): Site[][] {
  // A cause with an `expect` counts that other call as the cure.
  if (motif.expect || !motif.unlike?.every(({ argument }) => argument)) return faulty;
  const isDue = (site: Site) => {
    const contrast = runs.contrastOf(site, new Set());
    return !isOfOneTask(contrast) || toolsCalled(contrast.passing!.step) === toolsCalled(site.step);
  };
  const due = faulty.map((sites) => sites.filter(isDue)).filter(({ length }) => length);
  return due.length ? due : faulty;
}

/** A few failing steps, of different tasks where there are several. Those whose own task once passed go first. */
export function contrastsOf(seen: Site[][], passing: PassingRuns, heldOut: Set<string>): Contrast[] {
  const byTask = [...Map.groupBy(seen, ([{ run }]) => taskOf(run)).values()];
  const inTurn = [byTask.map(([first]) => first), byTask.flatMap((runs) => runs.slice(1))];
  return inTurn.flatMap((runs) =>
    runs.map(([failing]) => passing.contrastOf(failing, heldOut))
      .sort((a, b) => Number(isOfOneTask(b)) - Number(isOfOneTask(a)))
  ).slice(0, MOST_CONTRASTS);
}
