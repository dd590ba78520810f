import { HindcastError } from "../../model/error.ts";
import { focusedSteps, inputText } from "../../model/steps.ts";
import { estimateTokens } from "../../model/text.ts";
import type { Step, StepRange, Trajectory } from "../../model/trajectory.ts";

export const CHAPTER_TOKENS = 10_000;

/** Consecutive whole steps that a judge reads at once. */
export interface Chapter extends StepRange {
  /** Its estimated size. A step larger than the budget counts as the budget: it is read by its head and tail. */
  tokens: number;
}

/** Options of `chapterize`. */
export interface ChapterizeOptions {
  /** The most tokens in a chapter. Defaults to 10,000. */
  tokens?: number;
  /** The most tokens that a chapter repeats from the one before. Defaults to an eighth of `tokens`. */
  overlap?: number;
}

export function stepTokens(step: Step): number {
  let tokens = estimateTokens(step.text) + estimateTokens(step.reasoning ?? "");
  for (const call of step.toolCalls) tokens += estimateTokens(call.name) + estimateTokens(inputText(call));
  // A step with no text, such as a decision, still takes a line.
  return Math.max(1, tokens);
}

function checkBudget(tokens: number, overlap: number): void {
  if (!(tokens >= 1 && tokens < Infinity)) {
    throw new HindcastError(`A chapter's tokens must be a number of 1 or more, not ${tokens}.`);
  }
  if (!(overlap >= 0 && overlap < tokens)) {
    throw new HindcastError(
      `The overlap must be from 0 to under the chapter's ${tokens} tokens, not ${overlap}.`,
    );
  }
}

export function chapterize(
  run: Trajectory,
  { tokens = CHAPTER_TOKENS, overlap = Math.floor(tokens / 8) }: ChapterizeOptions = {},
  measure: (step: Step) => number = stepTokens,
): Chapter[] {
  checkBudget(tokens, overlap);
  const steps = focusedSteps(run);
  const sizes = steps.map((step) => Math.min(measure(step), tokens));
  const chapters: Chapter[] = [];
  for (let next = 0; next < steps.length;) {
    // The first new step goes in before the overlap, so that no chapter merely repeats the one before.
    let first = next;
    let used = sizes[next++];
    const room = Math.min(tokens, used + overlap);
    while (first > 0 && used + sizes[first - 1] <= room) used += sizes[--first];
    while (next < steps.length && used + sizes[next] <= tokens) used += sizes[next++];
    chapters.push({ first: steps[first].index, last: steps[next - 1].index, tokens: used });
  }
  return chapters;
}

/** The position of the first chapter that holds a step. */
export function chapterOf(chapters: readonly StepRange[], step: number): number {
  return chapters.findIndex(({ last }) => step <= last);
}
