// A resumed or forked log starts with copies of replies from an earlier one. They were paid for once.

import { count } from "../model/text.ts";
import type { Step, Trajectory } from "../model/trajectory.ts";

/** The replies of one run that another run has paid for. */
export interface CopiedReplies {
  ids: string[];
  /** The id of the run that holds the first of them. */
  owner: string;
}

/** The replies that a copy can start with: the first, and the first after each compaction or other injected text. */
export function anchorsOf({ steps }: Trajectory): string[] | undefined {
  const anchors: string[] = [];
  let atStart = true;
  for (const { thread, messageId, injected, usage } of steps) {
    if (thread !== 0) continue;
    if (atStart && messageId && usage) anchors.push(messageId);
    atStart = Boolean(injected) || (atStart && !usage);
  }
  return anchors.length ? anchors : undefined;
}

export function replyIdsOf({ steps }: Trajectory): string[] | undefined {
  const ids = steps.flatMap(({ messageId, usage }) => messageId && usage ? messageId : []);
  return ids.length ? ids : undefined;
}

function withoutSpending({ usage: _usage, cost: _cost, ...step }: Step): Step {
  return step;
}

export function withoutCopies(run: Trajectory, copied: CopiedReplies | undefined): Trajectory {
  if (!copied) return run;
  const ids = new Set<string | undefined>(copied.ids);
  const replies = count(copied.ids.length, "copied reply", "copied replies");
  return {
    ...run,
    steps: run.steps.map((step) => ids.has(step.messageId) ? withoutSpending(step) : step),
    warnings: [...run.warnings, `the tokens of ${replies} are counted in ${copied.owner}`],
  };
}
