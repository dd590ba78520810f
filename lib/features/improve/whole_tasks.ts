// Confirms a fix on whole tasks: the real agent runs a suite through the proxy, without the fix and with it.

import { withoutUndefined } from "../../model/json.ts";
import { totalSpending, type UsageAndCost } from "../../model/summary.ts";
import type { Cap } from "../../send/cap.ts";
import { optionsFor } from "../common/options.ts";
import type { FixResult, Spent, WholeTasks } from "../replay/types.ts";
import { Contest } from "../replay/verdict/contest.ts";
import { runSuite } from "../suite/mod.ts";
import { type SuiteOptions, suiteOptions } from "../suite/options.ts";
import type { SuiteResult, SuiteTry } from "../suite/result.ts";
import type { Suite } from "../suite/types.ts";
import type { ImproveOptions } from "./options.ts";

/** The suite is run again until a verdict, or until there are this many pairs of tries or this many rounds. */
const [ENOUGH_PAIRS, MOST_ROUNDS] = [40, 12];

/** `concurrency` is left to the suite, which knows whether its tries can share a machine. */
const passedOn = suiteOptions.omit({ concurrency: true, maxCalls: true, maxCost: true });

/** Refuses a suite that cannot run, before anything is spent. */
export function checkSuite(suite: string | Suite, options: ImproveOptions): Promise<SuiteResult> {
  return runSuite(suite, { ...optionsFor(passedOn, options), dryRun: true });
}

const keyOf = ({ task, variant, number }: SuiteTry) => JSON.stringify([task, variant, number]);

export interface SuiteTrial extends UsageAndCost, Pick<Spent, "stopped" | "notes"> {
  wholeTasks: WholeTasks;
}

/** Its calls and dollars are added to `cap`. */
export async function tryOnSuite(
  suite: string | Suite,
  fix: FixResult,
  cap: Cap,
  options: ImproveOptions,
): Promise<SuiteTrial> {
  const results: SuiteResult[] = [];
  async function run(share: number, own: SuiteOptions): Promise<SuiteResult> {
    const maxCalls = Math.floor(share * (cap.maxCalls - cap.calls));
    const maxCost = cap.maxCost === Infinity ? undefined : share * Math.max(0, cap.maxCost - cap.cost);
    const result = await runSuite(suite, { ...optionsFor(passedOn, options), maxCalls, maxCost, ...own });
    cap.calls += result.calls;
    cap.cost += result.cost ?? 0;
    results.push(result);
    return result;
  }

  const contest = new Contest();
  const passed = { without: 0, with: 0 };
  const isStopped = () => results.some(({ stopped }) => stopped);
  for (
    let round = 0;
    round < MOST_ROUNDS && contest.standing === "open" && contest.pairs < ENOUGH_PAIRS;
    round++
  ) {
    // Half of what is left, so that a cap leaves pairs and not a control alone.
    const control = await run(0.5, {});
    if (!control.runs.length || control.stopped === "aborted") break;
    const fixed = await run(1, { fix });
    const tries = new Map(control.tries.map((each) => [keyOf(each), each]));
    for (const after of fixed.tries) {
      const before = tries.get(keyOf(after));
      // A try that the cap cut off is no failure of the provider's, and says nothing either way.
      if (!before || contest.standing !== "open" || (isStopped() && !(before.outcome && after.outcome))) {
        continue;
      }
      contest.add(after.task, before.outcome?.success, after.outcome?.success);
      if (!before.outcome || !after.outcome) continue;
      passed.without += Number(before.outcome.success);
      passed.with += Number(after.outcome.success);
    }
    if (isStopped()) break;
  }
  const { moreCalls: _tries, ...comparison } = contest.comparison();
  const stopped = results.findLast(({ stopped }) => stopped)?.stopped;
  return withoutUndefined({
    wholeTasks: { suite: results[0].name, fix: fix.name, ...comparison, passed },
    ...totalSpending(results),
    stopped: stopped === "outage" || (contest.standing !== "open" && stopped !== "aborted")
      ? undefined
      : stopped,
    notes: [...new Set(results.flatMap(({ notes }) => notes))],
  });
}

/** A fix that makes whole tasks fail loses its verdict. */
export function reviewedOnSuite(fix: FixResult, { fix: name, verdict }: WholeTasks): FixResult {
  if (fix.name !== name || verdict !== "worse") return fix;
  return {
    ...fix,
    verdict,
    scope: "these steps",
    reason: `${fix.reason} But fewer whole tasks pass with it.`,
  };
}
