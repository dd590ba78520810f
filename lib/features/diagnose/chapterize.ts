import * as z from "zod";
import { HindcastError } from "../../model/error.ts";
import { focusedSteps, inputText, isTrajectory } from "../../model/steps.ts";
import { estimateTokens } from "../../model/text.ts";
import type { Step, Trajectory } from "../../model/trajectory.ts";
import { displayable } from "../common/display.ts";
import { checkOptions, flag } from "../common/options.ts";
import type { Chapter } from "./chapter.ts";

export const CHAPTER_TOKENS = 10_000;

/** Options of `chapterize`. */
export interface ChapterizeOptions {
  /** The most tokens in a chapter. Defaults to 10,000. */
  tokens?: number;
  /** The most tokens that a chapter repeats from the one before. Defaults to an eighth of `tokens`. */
  overlap?: number;
}

export const chapterizeOptions = z.strictObject({
  tokens: flag("<n>", "the most tokens in a chapter (default: 10000)", z.number().min(1)),
  overlap: flag("<n>", "the most tokens that chapters share (default: an eighth)", z.number().min(0)),
});

export function stepTokens(step: Step): number {
  let tokens = estimateTokens(step.text) + estimateTokens(step.reasoning ?? "");
  for (const call of step.toolCalls) tokens += estimateTokens(call.name) + estimateTokens(inputText(call));
  // A step with no text, such as a decision, still takes a line.
  return Math.max(1, tokens);
}

/** `measure` gives the tokens of a step. */
export function chaptersOf(
  run: Trajectory,
  { tokens = CHAPTER_TOKENS, overlap = Math.floor(tokens / 8) }: ChapterizeOptions = {},
  measure: (step: Step) => number = stepTokens,
): Chapter[] {
  if (overlap >= tokens) throw new HindcastError("The option overlap must be less than a chapter's tokens.");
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

/**
 * Packs a run's steps into overlapping chapters. Every step lies in a chapter, whole, and no chapter has more
 * than `tokens`.
 *
 * @example
 * ```ts
 * import { chapterize, loadTrajectory } from "@hindcast/toolkit";
 *
 * const run = await loadTrajectory([
 *   { role: "user", content: "Count to a thousand." },
 *   { role: "assistant", content: "one two three ".repeat(300) },
 * ]);
 * console.log(chapterize(run, { tokens: 500, overlap: 50 }));
 * ```
 */
export function chapterize(run: Trajectory, options: ChapterizeOptions = {}): Chapter[] {
  options = checkOptions(options, chapterizeOptions);
  if (!isTrajectory(run)) {
    throw new HindcastError("chapterize takes a run: `await loadTrajectory(path)` gives one.");
  }
  const chapters = Object.defineProperty(chaptersOf(run, options), "kind", { value: "chapters" });
  return displayable(chapters as Chapter[] & { kind: "chapters" }, {}, () => import("./view/views.ts"));
}
