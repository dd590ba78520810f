import type { FixRunner } from "../../fix/fix_runner.ts";
import { withoutUndefined } from "../../model/json.ts";
import { stepExcerpt } from "../../model/steps.ts";
import type { Step, Trajectory } from "../../model/trajectory.ts";
import { savedStepRef } from "./request/replayable.ts";
import { Arm } from "./arm.ts";
import type { HarmCheck } from "./harm.ts";
import { historyOf } from "./history.ts";
import type { PreparedStep } from "./request/prepare.ts";
import type {
  ArmResult,
  BeforeAndAfter,
  Comparison,
  FixResult,
  Grade,
  HealthyResult,
  Verdict,
} from "./types.ts";
import type { Contest } from "./verdict/contest.ts";
import type { Pair } from "./verdict/trials.ts";

/** About what a paired test on healthy steps takes to clear or convict a fix. */
const CALLS_TO_CHECK_HARM = 40;

/** A motif fails on replies of an unforeseen kind, such as refusals, so many failures may hide what a fix does. */
const MOST_UNJUDGED = 0.1;

const MOST_BEFORE_AND_AFTER = 3;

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
  const bad = control.samples - control.grades.good;
  if (control.good.low <= 0.7) return "";
  return bad
    ? ` The mistake came back in only ${bad} of the control's ${control.samples} replies, so a verdict takes many.`
    : " The mistake did not come back in any of the control's replies.";
}

/** A result alone, such as "ok", would not say where the run stood. */
function contextOf({ steps }: Trajectory, previous: Step): string {
  const call = steps.slice(0, previous.index).flatMap(({ toolCalls }) => toolCalls)
    .findLast(({ id }) => id === previous.toolCallId);
  return `${call ? `${call.name} gave ` : ""}${stepExcerpt(previous)}`;
}

/** One fix in an experiment: its samples, its contest with the control, and once it has won, its check for harm. */
export class Candidate {
  readonly arm: Arm;
  readonly pairs: Pair<PreparedStep>[] = [];
  harm?: HarmCheck;

  /** `earlier` is its result before its experiment was continued. */
  constructor(
    readonly fix: FixRunner,
    readonly control: Arm,
    readonly contest: Contest,
    readonly earlier?: FixResult,
  ) {
    this.arm = new Arm(control.sampler, control.grader, fix, earlier);
  }

  appliesTo({ fixed }: PreparedStep): boolean {
    return fixed.has(this.fix);
  }

  get healthy(): HealthyResult | undefined {
    return this.harm?.result() ?? this.earlier?.healthy;
  }

  comparison(): Comparison {
    const comparison = this.contest.comparison();
    return comparison.verdict === "improved"
      ? reviewed(comparison, this.arm, this.healthy)
      : { ...comparison, reason: comparison.reason + causeOf(this.arm.result(), this.control.result()) };
  }

  #beforeAndAfter(steps: PreparedStep[]): BeforeAndAfter[] | undefined {
    if (this.contest.standing !== "improved") return undefined;
    const found = steps.flatMap((site) => {
      const { run, step: { index, thread } } = site;
      const replyOf = ({ graded }: Arm, wanted: Grade) =>
        graded.find(({ key, step, grade }) => key === run.key && step === index && grade === wanted)?.reply;
      const [before, after] = [replyOf(this.control, "mistake"), replyOf(this.arm, "good")];
      const previous = run.steps.slice(0, index).findLast((step) =>
        step.thread === thread && step.role !== "span"
      );
      return before && after
        ? { ...savedStepRef(site), context: previous ? contextOf(run, previous) : "", before, after }
        : [];
    });
    return found.length ? found.slice(0, MOST_BEFORE_AND_AFTER) : this.earlier?.beforeAndAfter;
  }

  result(steps: PreparedStep[]): FixResult {
    const { info: { name, conditional }, data: fix, source } = this.fix;
    // The changes are shown and applied to the source, so they come from a request that is the agent's own.
    const hadFix = ({ step }: PreparedStep) => Number(Boolean(step.call?.fixes?.length));
    const changed = steps.toSorted((a, b) => hadFix(a) - hadFix(b)).flatMap(({ fixed }) =>
      fixed.get(this.fix) ?? []
    );
    return withoutUndefined({
      name,
      ...this.comparison(),
      ...this.arm.result(),
      steps: changed.length,
      healthy: this.healthy,
      beforeAndAfter: this.#beforeAndAfter(steps),
      fix,
      source,
      conditional: conditional || undefined,
      changes: changed[0]?.changes?.() ?? [],
      history: historyOf(this.fix, this.pairs, steps),
    });
  }
}
