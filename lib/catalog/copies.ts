// A resumed or forked log starts with copies of replies from an earlier one. They were paid for once.

import { ownId } from "../model/run_name.ts";
import { count } from "../model/text.ts";
import type { Step, Trajectory } from "../model/trajectory.ts";

/** The replies that a copy can start with: the first, and the first after each compaction or other injected text. */
export function anchorsOf({ steps }: Trajectory): string[] {
  const anchors: string[] = [];
  let atStart = true;
  for (const { thread, messageId, injected, usage } of steps) {
    if (thread !== 0) continue;
    if (atStart && messageId && usage) anchors.push(messageId);
    atStart = Boolean(injected) || (atStart && !usage);
  }
  return anchors;
}

function lastTime({ steps }: Trajectory): number {
  return steps.at(-1)?.end ?? 0;
}

function withoutSpending({ usage: _usage, cost: _cost, ...step }: Step): Step {
  return step;
}

/** Remembers which run each reply was first seen in. */
export class ReplyOwners {
  readonly #owners = new Map<string, string>();

  /** The run, without the tokens and cost of replies that an earlier run already had. */
  countOnce(run: Trajectory): Trajectory {
    const id = ownId(run);
    const copies = new Set(
      run.steps.filter(({ messageId, usage }) =>
        messageId && usage && this.#owners.getOrInsert(messageId, id) !== id
      ),
    );
    const [first] = copies;
    if (!first) return run;
    const owner = this.#owners.get(first.messageId!);
    return {
      ...run,
      steps: run.steps.map((step) => copies.has(step) ? withoutSpending(step) : step),
      warnings: [
        ...run.warnings,
        `the tokens of ${count(copies.size, "copied reply", "copied replies")} are counted in ${owner}`,
      ],
    };
  }
}

/** Counts each reply in the run that ended first, which is the one that was resumed. The order stays. */
export function countRepliesOnce(runs: Trajectory[]): Trajectory[] {
  const owners = new ReplyOwners();
  const counted = new Map(
    runs.toSorted((a, b) => lastTime(a) - lastTime(b)).map((run) => [run, owners.countOnce(run)]),
  );
  return runs.map((run) => counted.get(run)!);
}
