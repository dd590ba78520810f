import type { FixRunner } from "../../fix/fix_runner.ts";
import { Arm } from "./arm.ts";
import type { HarmCheck } from "./harm.ts";
import type { PreparedStep } from "./request/prepare.ts";
import type { ArmResult, Comparison, FixResult, HealthyResult, Verdict } from "./types.ts";
import { Contest } from "./verdict/contest.ts";

/** About what a paired test on healthy steps takes to clear or convict a fix. */
const CALLS_TO_CHECK_HARM = 40;

/** A motif fails on replies of an unforeseen kind, such as refusals, so many failures may hide what a fix does. */
const MOST_UNJUDGED = 0.1;

/** Takes a win back, with the doubt that stands against it. */
function takenBack(won: Comparison, verdict: Verdict, doubt: string): Comparison {
  return { ...won, scope: "these steps", verdict, reason: `${won.reason} But ${doubt}.` };
}

/** A win stands only if the motif could judge the fix's replies, and the fix harms no healthy step. */
function reviewed(won: Comparison, { unjudged, graded }: Arm, healthy?: HealthyResult): Comparison {
  const replies = unjudged + graded.length;
  if (unjudged > MOST_UNJUDGED * replies) {
    const doubt = `the motif failed on ${unjudged} of its ${replies} replies; mend the motif`;
    return { ...takenBack(won, "inconclusive", doubt), moreCalls: 2 * won.pairs };
  }
  if (!healthy || healthy.harm === "none found") return won;
  if (healthy.harm === "shown") return takenBack(won, "worse", "it spoils steps that were fine");
  const doubt = healthy.harm === "suspected"
    ? "it seems to spoil steps that were fine, or to make their calls fail"
    : "its check on healthy steps did not finish";
  return { ...takenBack(won, "inconclusive", doubt), moreCalls: CALLS_TO_CHECK_HARM };
}

/** What explains a fix's loss or draw better than the count of pairs does. */
function causeOf(arm: ArmResult, control: ArmResult): string {
  if (!control.samples && control.failed) return " Every call of the control failed.";
  if (!arm.samples && arm.failed) return " Every one of its calls failed.";
  const { idle, unexpected, good } = arm.grades;
  if (arm.rate.value < control.rate.value && idle + unexpected > good) {
    const way = idle > unexpected ? "refusing or saying nothing" : "doing something other than expected";
    return ` It avoids the mistake mostly by ${way}.`;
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
      ? reviewed(comparison, this.arm, healthy)
      : { ...comparison, reason: comparison.reason + causeOf(arm, this.control.result()) };
    const changed = steps.filter((site) => this.appliesTo(site)).length;
    return { name: this.fix.info.name, ...judged, ...arm, steps: changed, ...healthy && { healthy } };
  }
}
