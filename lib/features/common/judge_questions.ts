import type { ProgressOptions } from "../../model/result.ts";
import { AnswerPending, type Checked, type OpenedJudge, type Spending } from "../../send/judge/judge.ts";
import { SendingStopped } from "../../send/sender.ts";

/** What asking a judge took. All of it is 0 offline. */
export interface JudgeAccount extends Spending {
  /** In a dry run, what the judge would take, and the cap. The rest of the result is then what needs no judge. */
  plan?: Spending & { maxCalls: number };
  /** Each answer that was faulty twice, and each call that failed or was not made. None counts as a score. */
  problems: string[];
}

export function accountOf(judge: OpenedJudge | undefined, problems: string[] = []): JudgeAccount {
  const nothing = { calls: 0, cached: 0, usage: { input: 0, output: 0 }, cost: 0, problems };
  if (!judge) return nothing;
  return judge.dryRun
    ? { ...nothing, plan: { ...judge.spending(), maxCalls: judge.maxCalls } }
    : { ...judge.spending(), problems };
}

/** The questions put to one judge in one piece of work, with their progress and their problems. */
export class JudgeQuestions {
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

  note(text: string): void {
    if (!this.notes.includes(text)) this.notes.push(text);
  }

  stop(reason: SendingStopped): void {
    if (reason instanceof AnswerPending) {
      this.waiting = true;
      return this.note(reason.message);
    }
    this.stopped = true;
    if (!this.problems.includes(reason.message)) this.problems.push(reason.message);
  }
}
