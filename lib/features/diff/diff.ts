import * as z from "zod";
import { HindcastError } from "../../model/error.ts";
import { displayable } from "../common/display.ts";
import type { Runs } from "../common/load_options.ts";
import { checkOptions, flag, toggle } from "../common/options.ts";
import { pastOf, withCauses } from "./causes.ts";
import { diffSides } from "./diff_sides.ts";
import type { Baseline } from "./side.ts";
import { readSides, type SummaryOptions, summaryOptions } from "./sides.ts";
import type { Budget, Diff } from "./types.ts";

/** Options of {@link diffDecisions}. */
export interface DiffOptions extends SummaryOptions {
  /** How far tokens, cost and time may rise. With no budget they are never a regression. */
  budget?: Budget;
  /** Whether to say which causes of failure are new, for two sets. By default it is done on a regression. */
  causes?: boolean;
}

function parseBudget(text: string, earlier: Budget = {}): Budget {
  const rises = text.split(",").map((part) => {
    const [, measure, rise] = /^\s*(tokens|cost|time)\s*=\s*\+?(\d+(?:\.\d+)?)\s*%\s*$/.exec(part) ?? [];
    if (!measure) throw new HindcastError("It must be a rise in tokens, cost or time, such as cost=20%.");
    return [measure, Number(rise) / 100];
  });
  return { ...earlier, ...Object.fromEntries(rises) };
}

const rise = z.number().min(0).optional();

export const diffOptions = summaryOptions.extend({
  budget: flag(
    { usage: "<rise>", parse: parseBudget, repeats: true },
    "how far tokens, cost or time may rise, such as cost=20%",
    z.strictObject({ tokens: rise, cost: rise, time: rise }),
  ),
  causes: toggle("say which causes of failure are new, even with no regression"),
});

/**
 * Says how behaviour changed. Two single runs are aligned decision by decision. Two sets are compared by
 * success, mistakes, choices, steps, tokens, cost and time, with tests that tell a change from noise.
 * A side can be a baseline, or its path or name.
 *
 * Between sets, runs of a task id that one side lacks are left out and counted in a note, and sets of
 * different domains that share no task are not compared. The permutation test is exact where that is quick,
 * and otherwise sampled with a fixed seed or approximated by the normal curve. Holm's correction has three
 * families: success; mistakes, crashes and budgets; and the rest. They share a 4% risk as 2 : 1 : 1, with at
 * most 2.5% each. Leads have a Benjamini-Hochberg `q` of 0.05 or less. Rates have Wilson intervals, and
 * effects have t intervals within tasks. Steps, tokens, cost and time are compared as ratios. Only the 150
 * commonest tools and choices are compared.
 *
 * Single tasks are tested by Boschloo's test with Bonferroni's correction, which brings the risk in all to 5%.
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
 * const { regression, changes } = await diffDecisions(set(true), set(false));
 * console.log(regression, changes[0].summary);
 * ```
 */
export async function diffDecisions(
  before: Runs | Baseline,
  after: Runs | Baseline,
  options: DiffOptions = {},
): Promise<Diff> {
  options = checkOptions(options, diffOptions);
  const { sides: [old, now], limits } = await readSides([before, after], options);
  let diff = diffSides(old, now, limits, options.budget);
  const hasFailures = now.runs.some(({ profile }) => profile.success === false);
  if (diff.kind === "set-diff" && hasFailures && now.explain && (options.causes ?? diff.regression)) {
    const { causes } = await now.explain((await pastOf(old)).precedent);
    diff = await withCauses(diff, old, causes);
  }
  return displayable(diff, options, () => import("./view/views.ts"));
}
