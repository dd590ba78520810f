import { messageOf } from "../../model/error.ts";
import { withoutUndefined } from "../../model/json.ts";
import { totalSpending } from "../../model/summary.ts";
import type { Step } from "../../model/trajectory.ts";
import type { FixRunner } from "../../fix/fix_runner.ts";
import type { Detector } from "../../motif/detector.ts";
import { SendingStopped } from "../../send/sender.ts";
import { wilson } from "../../stats/wilson.ts";
import { gradeOf } from "./grade.ts";
import type { PreparedStep } from "./request/prepare.ts";
import { savedStepRef } from "./request/replayable.ts";
import type { Sampler } from "./sampler.ts";
import type { ArmResult, Example, Grade } from "./types.ts";

const MOST_ERRORS = 3;

export type Grader = (site: PreparedStep, sample: Step) => Promise<Grade>;

/** The samples of one fix, or with none, of the control. */
export class Arm {
  readonly graded: Example[] = [];
  /** The replies that arrived, but that the motif failed on. */
  unjudged = 0;
  #replies: Step[] = [];
  #errors: string[] = [];

  /** `earlier` is what the arm had gathered before its experiment was continued. */
  constructor(
    readonly sampler: Sampler,
    readonly grader: Grader,
    readonly fix?: FixRunner,
    readonly earlier?: ArmResult,
  ) {}

  /** Whether a fresh reply is good; undefined if the call failed, or the motif did. */
  async sample(site: PreparedStep): Promise<boolean | undefined> {
    const { fix } = this;
    const outgoing = (fix && site.fixed.get(fix)) ?? site.control;
    const reply = await this.sampler.sample(site, outgoing, fix?.info.name);
    this.#replies.push(reply);
    if (reply.error) return void this.#errors.push(reply.error);
    try {
      const grade = await this.grader(site, reply);
      this.graded.push({ ...savedStepRef(site), grade, reply });
      this.sampler.saveGrade(reply, grade);
      return grade === "good";
    } catch (error) {
      if (error instanceof SendingStopped) throw error;
      this.unjudged++;
      this.#errors.push(`The motif failed on a sample: ${messageOf(error)}`);
    }
  }

  result(): ArmResult {
    const { earlier } = this;
    const samples = (earlier?.samples ?? 0) + this.graded.length;
    const byGrade = Object.groupBy([...earlier?.examples ?? [], ...this.graded], ({ grade }) => grade);
    const grades = { good: 0, mistake: 0, unexpected: 0, idle: 0, ...earlier?.grades };
    for (const { grade } of this.graded) grades[grade]++;
    return withoutUndefined({
      samples,
      grades,
      rate: wilson(grades.mistake, samples),
      good: wilson(grades.good, samples),
      failed: (earlier?.failed ?? 0) + this.#errors.length,
      errors: [...new Set([...earlier?.errors ?? [], ...this.#errors])].slice(0, MOST_ERRORS),
      examples: Object.values(byGrade).map(([first]) => first),
      cost: totalSpending(earlier ? [earlier, ...this.#replies] : this.#replies).cost,
    });
  }
}

export function graderOf(detector: Detector): Grader {
  return async ({ run, step }, sample) => gradeOf(sample, await detector.score(run, step.index, sample));
}
