import type { ProgressOptions } from "../../model/result.ts";
import { focusedSteps } from "../../model/steps.ts";
import type { Step, StepRange, Trajectory } from "../../model/trajectory.ts";
import type { OpenedJudge } from "../../send/judge/judge.ts";
import { clip, type QuotedStep, quotedTokens, quoteStep } from "../../send/judge/quote.ts";
import { JudgeQuestions } from "../common/judge_questions.ts";
import type { Chapter } from "./chapter.ts";

const TASK_TOKENS = 1_500;
const ENDING_STEPS = 3;
const ENDING_STEP_TOKENS = 400;

/** The questions put to one judge about one run, and what it is shown. */
export class JudgeSession extends JudgeQuestions {
  constructor(readonly run: Trajectory, judge: OpenedJudge, onProgress?: ProgressOptions["onProgress"]) {
    super(judge, onProgress);
  }

  quote(step: Step, tokens: number): QuotedStep {
    return quoteStep(step, tokens, this.judge.redact);
  }

  /** A chapter's steps. One that is larger than the whole chapter keeps its head and tail. */
  steps({ first, last, tokens }: Chapter): QuotedStep[] {
    return this.run.steps.slice(first, last + 1).map((step) =>
      this.quote(step, first === last ? tokens : quotedTokens(step) * 2)
    );
  }

  task(): string {
    return clip(this.judge.redact(this.run.task ?? "(not recorded)"), TASK_TOKENS);
  }

  /** The task and how the run ended. Only the look-back sees the ending; ratings do not. */
  hindsight(): { task: string; outcome: string; ending: QuotedStep[] } {
    const success = this.run.outcome?.success;
    return {
      task: this.task(),
      outcome: success === undefined ? "suspected to have gone wrong" : success ? "succeeded" : "failed",
      ending: focusedSteps(this.run).slice(-ENDING_STEPS).map((step) => this.quote(step, ENDING_STEP_TOKENS)),
    };
  }
}

export function stepsOf({ first, last }: StepRange): string {
  return first === last ? `Step ${first}` : `Steps ${first}-${last}`;
}
