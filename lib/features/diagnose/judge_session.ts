import type { ProgressOptions } from "../../model/result.ts";
import { focusedSteps } from "../../model/steps.ts";
import type { Step, StepRange, Trajectory } from "../../model/trajectory.ts";
import { AnswerPending, type Checked, type OpenedJudge } from "../../send/judge/judge.ts";
import { clip, type QuotedStep, quotedTokens, quoteStep } from "../../send/judge/quote.ts";
import { SendingStopped } from "../../send/sender.ts";
import type { Chapter } from "./chapter.ts";
import type { JudgeAccount } from "./diagnosis.ts";

const TASK_TOKENS = 1_500;
const ENDING_STEPS = 3;
const ENDING_STEP_TOKENS = 400;

export function accountOf(judge: OpenedJudge | undefined, problems: string[] = []): JudgeAccount {
  const nothing = { calls: 0, cached: 0, usage: { input: 0, output: 0 }, cost: 0, problems };
  if (!judge) return nothing;
  return judge.dryRun
    ? { ...nothing, plan: { ...judge.spending(), maxCalls: judge.maxCalls } }
    : { ...judge.spending(), problems };
}

/** The questions put to one judge about one run: what it is shown, the progress, and the problems. */
export class JudgeSession {
  readonly problems: string[] = [];
  readonly notes: string[] = [];
  /** Set once the cap, an abort or an outage has left a question unasked. */
  stopped = false;
  /** Set once a question waits in a batch. Nothing that builds on its answer may be asked. */
  waiting = false;
  /** How many questions got a valid answer. */
  answered = 0;
  #done = 0;
  #total = 0;

  constructor(
    readonly run: Trajectory,
    readonly judge: OpenedJudge,
    private readonly onProgress?: ProgressOptions["onProgress"],
  ) {}

  /** Announces questions to come, for the progress bar. */
  expect(questions: number): void {
    this.#total += questions;
  }

  /** Gives the valid part of an answer. What was wrong with the rest is recorded as a problem of `subject`. */
  async awaitAnswer<Value>(subject: string, asking?: Promise<Checked<Value>>): Promise<Value | undefined> {
    try {
      const { value, faults = [] } = await asking ?? {};
      if (faults.length) this.problems.push(`${subject}: ${[...new Set(faults)].join("; ")}`);
      if (value !== undefined) this.answered++;
      return value;
    } catch (error) {
      if (!(error instanceof SendingStopped)) throw error;
      this.stop(error);
    } finally {
      this.onProgress?.({ unit: "questions", done: ++this.#done, total: Math.max(this.#done, this.#total) });
    }
  }

  stop(reason: SendingStopped): void {
    const isPending = reason instanceof AnswerPending;
    const messages = isPending ? this.notes : this.problems;
    if (!messages.includes(reason.message)) messages.push(reason.message);
    if (isPending) this.waiting = true;
    else this.stopped = true;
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
