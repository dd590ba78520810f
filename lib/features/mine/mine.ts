import { projectRedactor } from "../../load/project.ts";
import { HindcastError } from "../../model/error.ts";
import { count } from "../../model/text.ts";
import { saveMotif } from "../../motif/declarative/save.ts";
import type { ProjectOptions } from "../../store/project.ts";
import { displayable, notebookProgress } from "../common/display.ts";
import { type LoadOptions, loadOptions, projectOptions, type Runs } from "../common/load_options.ts";
import { checkOptions } from "../common/options.ts";
import { collectRuns } from "../common/runs.ts";
import type { MinedMotif, MineResult } from "./types.ts";

/**
 * Proposes motifs: the tools, words in arguments and results, and short sequences of calls that go with
 * failure, among runs of like length and within tasks. It calls no model. When outcomes have nothing to do
 * with any pattern, it proposes something in at most one search of fifty.
 *
 * A pattern must be in four runs, and in one run of a hundred. Words come from the first and last few hundred
 * characters of a text, and ids and secrets are never patterns.
 *
 * Runs are compared within bands of like length, so nothing can be found if every failed run is much longer
 * than every successful one. Outcomes are shuffled within the bands up to 1,499 times, with a fixed seed, and
 * a pattern must beat the best of its family in the shuffles (Westfall and Young's max-T). It must then hold
 * at 5% within tasks, after Holm's correction, and from 300 runs on in a quarter of the tasks that is kept
 * out of the search. Patterns that fail those two tests are counted in `unconfirmed`. Tasks are told by
 * `taskId`, else by `task`.
 *
 * @param runs Runs with outcomes, some failed and some successful.
 *
 * @example
 * ```ts
 * import { loadTrajectory, mineMotifs, scanMotif } from "@hindcast/toolkit";
 *
 * const runs = [];
 * for (let n = 0; n < 40; n++) {
 *   const name = n % 2 ? "guess_price" : "look_up_price";
 *   const call = { id: "1", type: "function", function: { name, arguments: "{}" } };
 *   const run = await loadTrajectory([{ role: "assistant", content: "", tool_calls: [call] }]);
 *   runs.push({ ...run, id: `run-${n}`, outcome: { success: n % 2 === 0 } });
 * }
 * const { candidates } = await mineMotifs(runs);
 * console.log(candidates[0].description); // Calls guess_price
 * await scanMotif(runs, candidates);
 * ```
 */
export async function mineMotifs(runs: Runs, options: LoadOptions = {}): Promise<MineResult> {
  options = checkOptions(options, loadOptions);
  const { runs: all, skipped } = await collectRuns(runs, { onProgress: notebookProgress(), ...options }, {
    forRates: true,
  });
  const labelled = all.filter(({ outcome }) => outcome);
  if (labelled.length === 0) {
    throw new HindcastError(
      "Mining compares failed runs with successful ones, and no outcome is known for the " +
        `${count(all.length, "run")} given. Mark them with "hindcast label", or set run.outcome.`,
    );
  }
  const { mine } = await import("./propose.ts");
  const { heldOut, ...found } = mine(labelled, await projectRedactor(options));
  const succeeded = labelled.filter(({ outcome }) => outcome?.success).length;
  const failed = labelled.length - succeeded;
  const counts = { failed, succeeded, unlabelled: all.length - labelled.length, heldOut };
  return displayable({ kind: "mined", ...found, runs: counts, skipped }, options, () => import("./view.ts"));
}

/**
 * Saves a mined candidate in `.hindcast/motifs/`, where scans find it. It never overwrites a motif.
 *
 * @returns The motif's folder.
 *
 * @example
 * ```ts
 * import { loadTrajectory, mineMotifs, saveMinedMotif } from "@hindcast/toolkit";
 *
 * const run = await loadTrajectory([{ role: "assistant", content: "Hello." }]);
 * const { candidates } = await mineMotifs({ ...run, outcome: { success: true } });
 * for (const candidate of candidates) await saveMinedMotif(candidate);
 * ```
 */
export async function saveMinedMotif(candidate: MinedMotif, options: ProjectOptions = {}): Promise<string> {
  options = checkOptions(options, projectOptions);
  const { evidence: { failed, succeeded }, ...motif } = candidate;
  // Git tracks the file, so of the evidence only counts go in.
  const origin =
    `Mined: it hit ${failed.runs} of ${failed.of} failed runs and ${succeeded.runs} of ${succeeded.of} successful ones.`;
  return await saveMotif(motif, origin, options);
}
