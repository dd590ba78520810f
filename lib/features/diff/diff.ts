import { withThresholds } from "../../../motifs/decisions/checks.ts";
import { limitsOf } from "../../../motifs/decisions/thresholds.ts";
import { builtinMotifs } from "../../../motifs/mod.ts";
import { isBaseline } from "./baseline_file.ts";
import { diffSides } from "./diff_sides.ts";
import { type Baseline, Side } from "./side.ts";
import type { Budget, Diff } from "./types.ts";
import { narrow } from "../../load/narrow.ts";
import { asArray, asObject } from "../../model/json.ts";
import type { Motif } from "../../model/motif.ts";
import { anObject, checkedOptions } from "../../model/option_check.ts";
import type { Skipped } from "../../model/result.ts";
import { isTrajectory } from "../../model/steps.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import { infoOf, scanRun } from "../../motif/scan_run.ts";
import { checkMotif } from "../../motif/shape.ts";
import { displayable } from "../common/display.ts";
import type { Runs } from "../load/load.ts";
import { SUMMARY } from "../common/option_types.ts";
import { readSides, type SummaryOptions } from "./sides.ts";

export type { SummaryOptions };

/** Options of {@link diffDecisions}. */
export interface DiffOptions extends SummaryOptions {
  /** How far tokens, cost and time may rise. With no budget they are never a regression. */
  budget?: Budget;
}

/** The options that need nothing loaded or chosen. With any other, {@link diffDecisions} gives a promise. */
export interface LoadedDiffOptions extends Omit<DiffOptions, "motifs" | "since" | "limit" | "failed"> {
  /** The motifs whose hits are compared. Defaults to `builtinMotifs`. */
  motifs?: Motif | readonly Motif[];
}

/** A side of a diff that needs no loading. */
export type LoadedSide = Trajectory | readonly Trajectory[] | Baseline;

function isLoaded(side: unknown): side is LoadedSide {
  return isBaseline(side) || [side].flat().every(isTrajectory);
}

function sideOf(loaded: LoadedSide, motifs: Motif[], options: DiffOptions): Side {
  if (isBaseline(loaded)) return Side.of(loaded);
  const side = new Side(motifs.map(infoOf));
  for (const run of [loaded].flat().map((run) => narrow(run, options))) side.add(run, scanRun(run, motifs));
  side.skipped.push(...asArray((loaded as { skipped?: unknown }).skipped) as Skipped[]);
  return side;
}

/**
 * Says how behaviour changed. Two single runs are aligned decision by decision. Two sets are compared by
 * success, mistakes, choices, steps, tokens, cost and time, with tests that tell a change from noise.
 *
 * Runs that are already loaded give the result at once, and no config is read.
 *
 * @example
 * ```ts
 * import { diffDecisions, loadTrajectory } from "@hindcast/toolkit";
 *
 * const run = await loadTrajectory([
 *   { role: "user", content: "Say hello." },
 *   { role: "assistant", content: "Hello." },
 * ]);
 * const set = (success: boolean) => Array.from({ length: 8 }, () => ({ ...run, outcome: { success } }));
 * const { regression, changes } = diffDecisions(set(true), set(false));
 * console.log(regression, changes[0].summary);
 * ```
 */
export function diffDecisions<Before extends LoadedSide, After extends LoadedSide>(
  // With plain parameter types, TypeScript would give a run that was spread to the overload below.
  before: Before,
  after: After,
  options?: LoadedDiffOptions,
): Diff;
/**
 * Loads both sides and says how behaviour changed. A side can be the path or name of a baseline.
 *
 * @example
 * ```ts
 * import { diffDecisions } from "@hindcast/toolkit";
 *
 * const chat = (reply: string) => [{ role: "user", content: "Hi." }, { role: "assistant", content: reply }];
 * const { material } = await diffDecisions(chat("Hello."), chat("Good day."));
 * console.log(material);
 * ```
 */
export function diffDecisions(before: Runs, after: Runs, options?: DiffOptions): Promise<Diff>;
export function diffDecisions(before: Runs, after: Runs, options: DiffOptions = {}): Diff | Promise<Diff> {
  options = checkedOptions(options, { ...SUMMARY, budget: anObject });
  const given = [options.motifs ?? builtinMotifs].flat();
  const filters = [options.since, options.limit, options.failed].some((filter) => filter !== undefined);
  if (!isLoaded(before) || !isLoaded(after) || filters || !given.every((motif) => asObject(motif).detect)) {
    return readSides([before, after], options).then(({ sides: [old, now], limits }) =>
      displayable(diffSides(old, now, limits, options.budget), options)
    );
  }
  const limits = limitsOf(options.thresholds);
  const motifs = withThresholds(given.map(checkMotif), limits);
  const [old, now] = [before, after].map((side) => sideOf(side, motifs, options));
  return displayable(diffSides(old, now, limits, options.budget), options);
}
