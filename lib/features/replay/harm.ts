// Checks that a fix which won does not spoil steps that were fine.

import { withoutUndefined } from "../../model/json.ts";
import type { Detector } from "../../motif/detector.ts";
import type { FixRunner } from "../../fix/fix_runner.ts";
import type { Random } from "../../stats/random.ts";
import { Arm, type Grader } from "./arm.ts";
import { healthyGradeOf } from "./grade.ts";
import type { PreparedStep } from "./request/prepare.ts";
import type { Sampler } from "./sampler.ts";
import type { HealthyResult } from "./types.ts";
import { Contest } from "./verdict/contest.ts";
import { draws, runTrials } from "./verdict/trials.ts";

/** The paired test ends when a large loss is unlikely, or after this many pairs. */
const MOST_PAIRS = 40;
/** A loss of this size, though not proven by then, still holds a verdict back. */
const SUSPECTED_LOSS = 0.2;
const TRIES_PER_SAMPLE = 4;
/** This many failed tries for each sample of the screen may be hiding the spoiled replies. */
const MANY_FAILURES = 0.5;

function healthyGrader(detector: Detector): Grader {
  return async ({ run, step }, sample) => {
    const { expected = false } = await detector.score(run, step.index, step);
    return healthyGradeOf(sample, await detector.score(run, step.index, sample), step, expected);
  };
}

function harmIn(contest: Contest, isChecked: boolean): HealthyResult["harm"] {
  if (contest.standing === "worse") return "shown";
  if (!contest.rulesOutLargeLoss() && contest.leastGain() <= -SUSPECTED_LOSS) return "suspected";
  return isChecked ? "none found" : "unchecked";
}

export class HarmCheck {
  #runs: PreparedStep[][];
  #control: Arm;
  #fixed: Arm;
  #contest = new Contest();
  #isFinished = false;

  constructor(healthy: PreparedStep[][], fix: FixRunner, readonly sampler: Sampler, detector: Detector) {
    this.#runs = healthy.map((steps) => steps.filter(({ fixed }) => fixed.has(fix)));
    this.#control = new Arm(sampler, healthyGrader(detector));
    this.#fixed = new Arm(sampler, healthyGrader(detector), fix);
  }

  /**
   * A few samples of the fix alone come first. Pairs are paid for only if it spoils a step that the control
   * does not, or if many of its calls fail.
   */
  async run(samples: number, random: Random): Promise<void> {
    const sites = draws(this.#runs, random).map(({ unit }) => unit);
    const screened = await Promise.allSettled(Array.from({ length: samples }, () => this.#spoilsOne(sites)));
    for (const outcome of screened) if (outcome.status === "rejected") throw outcome.reason;
    const spoils = screened.some((outcome) => outcome.status === "fulfilled" && outcome.value);
    if (spoils || this.#fixed.result().failed >= MANY_FAILURES * samples) {
      await runTrials({
        runs: this.#runs,
        contests: new Map([[this.#fixed, this.#contest]]),
        applies: () => true,
        sample: (site, arm = this.#control) => arm.sample(site),
        isOver: (contest) => contest.rulesOutLargeLoss() || contest.pairs >= MOST_PAIRS,
        concurrency: this.sampler.setting.sender.concurrency,
        random,
      });
    }
    this.#isFinished = true;
  }

  result(): HealthyResult {
    const { samples, good, examples } = this.#fixed.result();
    const steps = this.#runs.flat().length;
    const contest = this.#contest;
    const isChecked = this.#isFinished && (samples > 0 || steps === 0);
    return withoutUndefined({
      steps,
      samples,
      good,
      effect: contest.pairs ? contest.comparison().effect : undefined,
      harm: harmIn(contest, isChecked),
      example: examples.find(({ grade }) => grade !== "good"),
    });
  }

  async #spoilsOne(sites: Iterator<PreparedStep>): Promise<boolean> {
    for (let tries = 0; tries < TRIES_PER_SAMPLE; tries++) {
      const { done, value: site } = sites.next();
      const isGood = done || await this.#fixed.sample(site);
      if (isGood !== undefined) return !isGood && await this.#control.sample(site) !== false;
    }
    return false;
  }
}
