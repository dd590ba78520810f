import type { FixRunner } from "../../fix/fix_runner.ts";
import { Arm } from "./arm.ts";
import type { HarmCheck } from "./harm.ts";
import type { PreparedStep } from "./request/prepare.ts";
import type { ArmResult, Comparison, FixResult, HealthyResult } from "./types.ts";
import { Contest } from "./verdict/contest.ts";

/** About what a paired test on healthy steps takes to clear or convict a fix. */
const CALLS_TO_CHECK_HARM = 40;

/** A motif fails on replies of an unforeseen kind, such as refusals, so many failures may hide what a fix does. */
const MOST_UNJUDGED = 0.1;

function heldBack(won: Comparison, doubt: string, moreCalls: number): Comparison {
  return {
    ...won,
    scope: "these steps",
    verdict: "inconclusive",
    moreCalls,
    reason: `${won.reason} ${doubt}`,
  };
}

function afterUnjudged(won: Comparison, { unjudged, graded }: Arm): Comparison | undefined {
  const replies = unjudged + graded.length;
  if (unjudged <= MOST_UNJUDGED * replies) return undefined;
  return heldBack(
    won,
    `But the motif failed on ${unjudged} of its ${replies} replies; mend the motif.`,
    2 * won.pairs,
  );
}

function afterHarm(won: Comparison, healthy: HealthyResult | undefined): Comparison {
  if (!healthy || healthy.harm === "none found") return won;
  if (healthy.harm === "shown") {
    return {
      ...won,
      scope: "these steps",
      verdict: "worse",
      reason: `${won.reason} But it spoils steps that were fine.`,
    };
  }
  const doubt = healthy.harm === "suspected"
    ? "But it seems to spoil steps that were fine, or to make their calls fail."
    : "But its check on healthy steps did not finish.";
  return heldBack(won, doubt, CALLS_TO_CHECK_HARM);
}

/** What explains a fix's loss or draw better than the count of pairs does. */
function causeOf(arm: ArmResult, control: ArmResult): string {
  if (!control.samples && control.failed) return " Every call of the control failed.";
  if (!arm.samples && arm.failed) return " Every one of its calls failed.";
  const { idle, unexpected, good } = arm.grades;
  if (arm.rate.value < control.rate.value && idle + unexpected > good) {
    return ` It avoids the mistake mostly by ${
      idle > unexpected ? "refusing or saying nothing" : "doing something other than expected"
    }.`;
  }
  return control.good.low > 0.7 ? " The control seldom makes the mistake, so there is little to fix." : "";
}

/** One fix in an experiment: its samples, its contest with the control, and once it has won, its check for harm. */
export class Candidate {
  readonly arm: Arm;
  readonly contest: Contest;
  harm?: HarmCheck;

  /** `candidates` counts all of the experiment's fixes. */
  constructor(readonly fix: FixRunner, readonly control: Arm, candidates: number) {
    this.arm = new Arm(control.sampler, control.grader, fix);
    this.contest = new Contest(candidates);
  }

  appliesTo({ fixed }: PreparedStep): boolean {
    return fixed.has(this.fix);
  }

  result(steps: PreparedStep[]): FixResult {
    const [comparison, arm, healthy] = [this.contest.comparison(), this.arm.result(), this.harm?.result()];
    const judged = comparison.verdict === "improved"
      ? afterUnjudged(comparison, this.arm) ?? afterHarm(comparison, healthy)
      : { ...comparison, reason: comparison.reason + causeOf(arm, this.control.result()) };
    const changed = steps.filter((site) => this.appliesTo(site)).length;
    return { name: this.fix.info.name, ...judged, ...arm, steps: changed, ...healthy && { healthy } };
  }
}
