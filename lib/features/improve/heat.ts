// Races edits on the steps that the proposer saw. It only picks which to confirm, and gives no verdict, so it
// can stop on little evidence.

import type { Random } from "../../stats/random.ts";
import type { Candidate } from "../replay/candidate.ts";
import type { PreparedStep } from "../replay/request/prepare.ts";
import { draws } from "../replay/verdict/trials.ts";

/** An edit is dropped once it has this many more bad replies than the best. */
const MARGIN = 2;
/** The race is over once the control has had this many bad replies, or this many calls in a row have failed. */
const [MOST_CONTROL_BAD, MOST_FAILURES] = [10, 4];

export interface Heat {
  /** The edits that did better than the control, the best first. */
  leaders: Candidate[];
  /** Whether the first of them removed nearly all of the mistake. */
  isClear: boolean;
}

/** An edit that can be made in the agent's source is worth more than a hint, which needs Hindcast at run time. */
const needsHint = ({ fix }: Candidate) => Number(Boolean(fix.info.hint));

export async function runHeat(
  candidates: Candidate[],
  runs: PreparedStep[][],
  random: Random,
  mayGoOn: () => boolean,
): Promise<Heat> {
  const [{ control }] = candidates;
  const bad = new Map(candidates.map((candidate) => [candidate, 0]));
  const badOf = (candidate: Candidate) => bad.get(candidate)!;
  let [live, controlBad, failures] = [candidates, 0, 0];
  // A step where every reply was good tells the edits apart no better the next time, so the others go first.
  const dull = new Set<PreparedStep>();
  const isClear = () =>
    live.length > 0 && 3 * badOf(live[0]) <= controlBad &&
    controlBad - badOf(live[0]) >= (live.length > 1 ? 3 : 2);

  for (const { run, unit: site } of draws(runs, random)) {
    if (
      !live.length || isClear() || controlBad >= MOST_CONTROL_BAD || failures >= MOST_FAILURES || !mayGoOn()
    ) break;
    if (dull.size === runs.flat().length) dull.clear();
    if (dull.has(site)) continue;
    const sampled = live.filter((candidate) => candidate.appliesTo(site));
    const settled = await Promise.allSettled(
      [control, ...sampled.map(({ arm }) => arm)].map((arm) => arm.sample(site)),
    );
    const [controlIsGood, ...outcomes] = settled.map((outcome) => {
      if (outcome.status === "rejected") throw outcome.reason;
      return outcome.value;
    });
    failures = controlIsGood === undefined ? failures + 1 : 0;
    if (controlIsGood === undefined) continue;
    if (controlIsGood && outcomes.every(Boolean)) dull.add(site);
    if (!controlIsGood) controlBad++;
    for (const candidate of live) {
      const at = sampled.indexOf(candidate);
      if (at >= 0) candidate.contest.add(run, controlIsGood, outcomes[at]);
      // Where an edit does not apply, it does as the control did.
      if (!(at < 0 ? controlIsGood : outcomes[at])) bad.set(candidate, badOf(candidate) + 1);
    }
    live = live.toSorted((a, b) => badOf(a) - badOf(b) || needsHint(a) - needsHint(b));
    const least = badOf(live[0]);
    live = live.filter((each) =>
      badOf(each) < least + MARGIN && (badOf(each) < 4 || badOf(each) < controlBad - 1)
    );
  }
  return {
    leaders: live.filter((candidate) => badOf(candidate) <= 0.7 * controlBad && controlBad > 0),
    isClear: isClear(),
  };
}
