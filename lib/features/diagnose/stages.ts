import { type Chapter, chapterize as splitRun, type ChapterizeOptions } from "./chapterize.ts";
import { type Cusum, cusum as watch, type CusumOptions } from "./cusum.ts";
import { HindcastError } from "../../model/error.ts";
import { checkedOptions } from "../../model/option_check.ts";
import { isTrajectory } from "../../model/steps.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import { displayable } from "../common/display.ts";
import { CHAPTERS } from "../common/option_types.ts";

export type { Chapter, ChapterizeOptions, Cusum, CusumOptions };

/**
 * Packs a run's steps into overlapping chapters. Every step lies in a chapter, whole, and no chapter passes its
 * budget.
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
  options = checkedOptions(options, CHAPTERS);
  if (!isTrajectory(run)) {
    throw new HindcastError("chapterize takes a run: `await loadTrajectory(path)` gives one.");
  }
  return displayable(Object.defineProperty(splitRun(run, options), "kind", { value: "chapters" }));
}

/**
 * Watches a series for a lasting change, by Page's cumulative sum. For a fall, each sum is
 * `max(0, previous + target - value - slack)`, and the alarm is the first above the threshold.
 *
 * @example
 * ```ts
 * import { cusum } from "@hindcast/toolkit";
 *
 * const { sums, alarm } = cusum([1, 0.9, 0.5, 0.5, 0.4]);
 * console.log(sums, alarm); // [0, 0, 0.3, 0.6, 1] 3
 * ```
 */
export function cusum(values: Iterable<number>, options: CusumOptions = {}): Cusum {
  return displayable(watch(values, options));
}
