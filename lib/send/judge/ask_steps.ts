import pMap from "p-map";
import type { Step, Trajectory } from "../../model/trajectory.ts";
import { SendingStopped } from "../sender.ts";
import type { OpenedJudge } from "./judge.ts";
import { clip, quotedTokens, quoteStep } from "./quote.ts";

const BATCH_STEPS = 20;
const BATCH_TOKENS = 10_000;
const STEP_TOKENS = 2_000;
const TASK_TOKENS = 1_000;
/** How many steps of its thread are shown before a step that is asked about. */
const CONTEXT_STEPS = 4;

export interface StepAnswers {
  /** The chance of yes for each step that got a sound answer, in the order asked. */
  answers: { step: number; probability: number }[];
  /** One for each batch that got none. */
  problems: { step: number; message: string; unasked?: boolean }[];
}

interface Batch {
  asked: number[];
  shown: Set<Step>;
  tokens: number;
}

function withContext({ steps }: Trajectory, index: number): Step[] {
  const nearby = steps.slice(Math.max(0, index - CONTEXT_STEPS * 10), index + 1);
  return nearby.filter(({ thread, role }) => thread === steps[index].thread && role !== "system")
    .slice(-CONTEXT_STEPS - 1, -1).concat(steps[index]);
}

function batchesOf(run: Trajectory, indices: readonly number[]): Batch[] {
  const batches: Batch[] = [];
  for (const index of indices) {
    let batch = batches.at(-1);
    if (!batch || batch.asked.length >= BATCH_STEPS || batch.tokens >= BATCH_TOKENS) {
      batches.push(batch = { asked: [], shown: new Set(), tokens: 0 });
    }
    batch.asked.push(index);
    for (const step of withContext(run, index)) {
      if (!batch.shown.has(step)) batch.tokens += Math.min(STEP_TOKENS, quotedTokens(step));
      batch.shown.add(step);
    }
  }
  return batches;
}

/** Asks one yes-or-no question about each of some steps, many to a call. At the cap it returns what it has. */
export async function askAboutSteps(
  judge: OpenedJudge,
  run: Trajectory,
  steps: readonly number[],
  question: string,
): Promise<StepAnswers> {
  const task = clip(judge.redact(run.task ?? ""), TASK_TOKENS);
  const askBatch = async ({ asked, shown }: Batch): Promise<StepAnswers> => {
    const quoted = [...shown].sort((a, b) => a.index - b.index).map((step) =>
      quoteStep(step, STEP_TOKENS, judge.redact)
    );
    const questions = asked.map((step) => [
      `step_${step}`,
      { ask: `About step ${step} alone, given only the steps before it: ${question}` },
    ]);
    let stop = {};
    const { value, faults } = await judge.ask({ task, steps: quoted }, Object.fromEntries(questions)).catch(
      (error) => {
        if (!(error instanceof SendingStopped)) throw error;
        stop = { unasked: true };
        return { value: undefined, faults: [error.message] };
      },
    );
    return {
      answers: value ? asked.map((step) => ({ step, probability: value[`step_${step}`] })) : [],
      problems: faults.length ? [{ step: asked[0], message: faults.join("; "), ...stop }] : [],
    };
  };
  const parts = await pMap(batchesOf(run, steps), askBatch, { concurrency: judge.concurrency });
  return {
    answers: parts.flatMap(({ answers }) => answers),
    problems: parts.flatMap(({ problems }) => problems),
  };
}
