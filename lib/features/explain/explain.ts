import { RECORDED } from "../../load/sources/schemes.ts";
import type { Skipped } from "../../model/result.ts";
import { type MotifOptions, type MotifSource, openMotifs } from "../../motif/open_motifs.ts";
import type { MotifError } from "../../motif/scan_run.ts";
import { displayable } from "../common/display.ts";
import { findingsOf } from "../common/findings.ts";
import { type LoadOptions, loadOptions, type Runs } from "../common/load_options.ts";
import { motifOptions, motifs } from "../common/motif_options.ts";
import { checkOptions } from "../common/options.ts";
import { mapRuns } from "../common/runs.ts";
import type { Observed } from "./observe.ts";
import type { Explanation } from "./types.ts";

/** Options of {@link explain}. */
export interface ExplainOptions extends LoadOptions, MotifOptions {
  /** The motifs whose hits may be causes. Defaults to those of {@link projectMotifs}. */
  motifs?: MotifSource | readonly MotifSource[];
}

export const explainOptions = loadOptions.extend({ ...motifOptions.shape, motifs });

/**
 * Sorts the failed runs into a short ranked list of causes, and says how many are left unexplained. It compares each
 * failed run with the passing runs of its task, and looks for rules across tasks. With no judge it calls no model.
 *
 * @param runs Runs with outcomes, passing ones too. Defaults to all that are recorded.
 *
 * @example
 * ```ts
 * import { explain, scanMotif } from "@hindcast/toolkit";
 *
 * const runs = Array.from({ length: 20 }, (_, n) => {
 *   const refund = { name: "refund", arguments: JSON.stringify({ amount: n % 2 ? 400 : 40 }) };
 *   const messages = [
 *     { role: "user", content: "Refund my order." },
 *     { role: "assistant", tool_calls: [{ id: "1", type: "function", function: refund }] },
 *     { role: "tool", tool_call_id: "1", content: "Done" },
 *   ];
 *   return { id: `run-${n}`, messages, outcome: { success: n % 2 === 0 } };
 * });
 * const { causes } = await explain(runs);
 * console.log(causes[0].name); // Passes the wrong `amount` to `refund`
 * await scanMotif(runs, causes[0].motif);
 * ```
 */
export async function explain(runs: Runs = RECORDED, options: ExplainOptions = {}): Promise<Explanation> {
  options = checkOptions(options, explainOptions);
  const [{ observedRun, observeJob }, { findCauses }] = await Promise.all([
    import("./observe.ts"),
    import("./find_causes.ts"),
  ]);
  await using opened = await openMotifs(options.motifs, options);
  const [labelled, errors, skipped]: [Observed[], MotifError[], Skipped[]] = [[], [], []];
  let unlabelled = 0;
  for await (
    const pairs of mapRuns(runs, observeJob(opened.detectors, options), options, skipped, { forRates: true })
  ) {
    for (const [member, observation] of pairs) {
      if (observation.errors) errors.push(...findingsOf(member, observation).errors);
      if (member.outcome) labelled.push(observedRun(member, observation));
      else unlabelled++;
    }
  }
  const problems = opened.summarize([], skipped);
  const explanation: Explanation = {
    kind: "explanation",
    ...findCauses(labelled, opened.detectors),
    unlabelled,
    errors: problems.errors.concat(errors),
    skipped: problems.skipped,
  };
  for (const cause of explanation.causes) displayable(cause, options, () => import("./view.ts"));
  return displayable(explanation, options, () => import("./view.ts"));
}
