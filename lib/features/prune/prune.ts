import { HindcastError } from "../../model/error.ts";
import { type ProjectOptions, storeFolder } from "../../store/project.ts";
import { displayable } from "../common/display.ts";
import { projectOptions } from "../common/load_options.ts";
import { checkOptions, toggle } from "../common/options.ts";
import { limitsOf, retentionFlags, type RetentionOptions } from "./limits.ts";
import type { Pruned } from "./view.ts";

/** Options of {@link prune}. */
export interface PruneOptions extends ProjectOptions, RetentionOptions {
  /** Says what would be deleted, and deletes nothing. */
  dryRun?: boolean;
}

export const pruneOptions = projectOptions.extend({
  ...retentionFlags,
  dryRun: toggle("say what would be deleted, and delete nothing"),
});

/**
 * Deletes recorded runs by age and size. It spares those that are labelled, annotated, in a session or an
 * experiment, or still being recorded. It never touches a log outside `.hindcast/runs/`.
 *
 * @example
 * ```ts
 * import { prune } from "@hindcast/toolkit";
 *
 * const { removed } = await prune({ maxAge: "30d", dryRun: true });
 * console.log(removed.length);
 * ```
 */
export async function prune(options: PruneOptions = {}): Promise<Pruned> {
  options = checkOptions(options, pruneOptions);
  const limits = await limitsOf(options);
  if (!limits) {
    throw new HindcastError(
      "No limit is set, so every run is kept. Give --max-age 30d or --max-size 5GB, or set retention in the config.",
    );
  }
  const { removeRuns } = await import("./remove_runs.ts");
  const result = await removeRuns(storeFolder(options), limits, options.dryRun ?? false);
  return displayable(result, options, () => import("./view.ts"));
}
