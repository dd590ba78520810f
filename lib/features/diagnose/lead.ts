import * as z from "zod";
import type { StepRange } from "../../model/trajectory.ts";
import { checkOptions, flag, positiveInteger } from "../common/options.ts";
import type { Chapter } from "./chapter.ts";

/** A lead with this share of the best score is as strong. The earliest goes first, as it may have caused the rest. */
const STRONG = 0.8;

/** A step that may be where the run went wrong. */
export interface Lead {
  /** The step's index. */
  step: number;
  /** From 0 to 1. It orders the leads of one run, and is no measure of how bad the step is. */
  score: number;
  /** The reason, in plain words. */
  why: string;
  /** The words of the step that an LLM judge pointed to. They are checked to be there. */
  quote?: string;
  /** The earlier step whose instruction led to this one, where an LLM judge traced it. */
  causedBy?: number;
}

/** Options of `pickSuspects`. */
export interface PickOptions {
  /** How many steps to name. Defaults to 3. */
  top?: number;
}

export const pickOptions = z.strictObject({
  top: flag("<n>", "how many steps to name (default: 3)", positiveInteger),
});

export function byScore<Scored extends Pick<Lead, "step" | "score">>(leads: readonly Scored[]): Scored[] {
  return leads.toSorted((a, b) => b.score - a.score || a.step - b.step);
}

/**
 * The pick: first the earliest lead that scores at least 80% of the best, then the others by score.
 *
 * @example
 * ```ts
 * import { pickSuspects } from "@hindcast/toolkit";
 *
 * const leads = [{ step: 9, score: 0.5, why: "" }, { step: 4, score: 0.45, why: "" }];
 * console.log(pickSuspects(leads).map(({ step }) => step)); // [4, 9]
 * ```
 */
export function pickSuspects<Scored extends Pick<Lead, "step" | "score">>(
  leads: readonly Scored[],
  options: PickOptions = {},
): Scored[] {
  const { top = 3 } = checkOptions(options, pickOptions);
  const ranked = byScore(leads);
  const strong = ranked.filter(({ score }) => score >= ranked[0].score * STRONG);
  const earliest = strong.sort((a, b) => a.step - b.step).slice(0, 1);
  return [...earliest, ...ranked.filter((lead) => lead !== earliest[0])].slice(0, top);
}

/** Chapters overlap, so a step may be judged twice. Its better score stands. */
export function bestPerStep(leads: readonly Lead[]): Lead[] {
  const seen = new Set<number>();
  return byScore(leads).filter(({ step }) => !seen.has(step) && seen.add(step));
}

export function holds({ first, last }: StepRange, step: number): boolean {
  return step >= first && step <= last;
}

/** The order in which to read chapters, so that a cap leaves out the least likely. `prior` has its best first. */
export function likeliestFirst(chapters: readonly Chapter[], prior: readonly Lead[]): Chapter[] {
  const bestIn = (chapter: Chapter) => prior.find(({ step }) => holds(chapter, step))?.score ?? 0;
  const best = new Map(chapters.map((chapter) => [chapter, bestIn(chapter)]));
  return chapters.toSorted((a, b) => best.get(b)! - best.get(a)! || a.first - b.first);
}
