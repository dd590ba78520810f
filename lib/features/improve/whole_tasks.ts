// Confirms a fix on whole tasks: the real agent runs a suite through the proxy, without the fix and with it.

import { withoutUndefined } from "../../model/json.ts";
import { totalSpending, type UsageAndCost } from "../../model/summary.ts";
import type { Cap } from "../../send/cap.ts";
import { type Random, shuffled } from "../../stats/random.ts";
import { optionsFor } from "../common/options.ts";
import type { FixResult, Spent, WholeTasks } from "../replay/types.ts";
import { Contest } from "../replay/verdict/contest.ts";
import { readSuite, type ReadySuite } from "../suite/file/read_suite.ts";
import { runSuite } from "../suite/mod.ts";
import { type SuiteOptions, suiteOptions } from "../suite/options.ts";
import type { SuiteResult, SuiteTry } from "../suite/result.ts";
import type { Suite } from "../suite/types.ts";
import type { ImproveOptions } from "./options.ts";

/** Short of a verdict, every task is tried, and again until there are this many pairs or this many rounds. */
const [ENOUGH_PAIRS, MOST_ROUNDS] = [40, 12];
/** Tasks are run a few at a time, so that little is paid for after the verdict. */
const TASKS_AT_ONCE = 4;

/** `concurrency` is left to the suite, which knows whether its tries can share a machine. */
const passedOn = suiteOptions.omit({ concurrency: true, maxCalls: true, maxCost: true });

/** Refuses a suite that cannot run, before anything is spent. */
export async function checkSuite(suite: string | Suite, options: ImproveOptions): Promise<ReadySuite> {
  await runSuite(suite, { ...optionsFor(passedOn, options), dryRun: true });
  return await readSuite(suite, options.cwd);
}

/** In random order, or the tasks that head the file could bring a verdict that the others would overturn. */
function* groupsOf({ tasks }: ReadySuite, random: Random): Generator<string[]> {
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const ids = shuffled(tasks.map(({ id }) => id), random);
    while (ids.length) yield ids.splice(0, TASKS_AT_ONCE);
  }
}

const keyOf = ({ task, variant, number }: SuiteTry) => JSON.stringify([task, variant, number]);

export interface SuiteTrial extends UsageAndCost, Pick<Spent, "stopped" | "notes"> {
  wholeTasks: WholeTasks;
}

/** Its calls and dollars are added to `cap`. */
export async function tryOnSuite(
  suite: ReadySuite,
  fix: FixResult,
  cap: Cap,
  { random, ...options }: ImproveOptions & { random: Random },
): Promise<SuiteTrial> {
  const results: SuiteResult[] = [];
  async function run(share: number, own: SuiteOptions): Promise<SuiteResult> {
    const maxCalls = Math.floor(share * (cap.maxCalls - cap.calls));
    const maxCost = cap.maxCost === Infinity ? undefined : share * Math.max(0, cap.maxCost - cap.cost);
    const settings = { ...optionsFor(passedOn, options), repeat: 1, fresh: true, maxCalls, maxCost, ...own };
    const result = await runSuite(options.suite!, settings);
    cap.calls += result.calls;
    cap.cost += result.cost ?? 0;
    results.push(result);
    return result;
  }

  const contest = new Contest();
  const passed = { without: 0, with: 0 };
  const isStopped = () => results.some(({ stopped }) => stopped);
  const enough = Math.max(ENOUGH_PAIRS, suite.tasks.length * suite.variants.length);
  for (const task of groupsOf(suite, random)) {
    // Half of what is left, so that a cap leaves pairs and not a control alone.
    const control = await run(0.5, { task });
    if (!control.runs.length || control.stopped === "aborted") break;
    const fixed = await run(1, { task, fix });
    const tries = new Map(control.tries.map((each) => [keyOf(each), each]));
    for (const after of shuffled(fixed.tries, random)) {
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
    if (isStopped() || contest.standing !== "open" || contest.pairs >= enough) break;
  }
  const { moreCalls: _tries, ...comparison } = contest.comparison();
  const stopped = results.findLast(({ stopped }) => stopped)?.stopped;
  return withoutUndefined({
    wholeTasks: { suite: results[0].name, fix: fix.name, ...comparison, passed },
    ...totalSpending(results),
    stopped: stopped === "outage" || (contest.standing !== "open" && stopped !== "aborted")
      ? undefined
      : stopped,
    // A start that was stopped speaks of its own share of the cap, which the user never set.
    notes: [...new Set(results.flatMap(({ notes }) => notes))].filter((note) =>
      !/^Reached the cap/.test(note)
    ),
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
