import { RECORDED } from "../../load/sources/schemes.ts";
import type { Skipped } from "../../model/result.ts";
import { type MotifOptions, type MotifSet, type MotifSource, openMotifs } from "../../motif/open_motifs.ts";
import type { MotifError } from "../../motif/scan_run.ts";
import type { OpenedJudge } from "../../send/judge/judge.ts";
import { type ClusterOptions, spark } from "../common/cluster_options.ts";
import { displayable, notebookProgress } from "../common/display.ts";
import { findingsOf } from "../common/findings.ts";
import { type LoadOptions, loadOptions, type Runs } from "../common/load_options.ts";
import { aJudge, LLM_NAMES, motifOptions, motifs } from "../common/motif_options.ts";
import { checkOptions, flag, grouped, positiveInteger } from "../common/options.ts";
import { mapRuns, openRuns } from "../common/runs.ts";
import type { Observed } from "./observe.ts";
import type { Cause, Explanation, Precedent } from "./types.ts";

/** Options of {@link explain}. */
export interface ExplainOptions extends LoadOptions, MotifOptions, ClusterOptions {
  /** The motifs whose hits may be causes. Defaults to those of {@link projectMotifs}. */
  motifs?: MotifSource | readonly MotifSource[];
  /** Reads the runs that are left unexplained or have no outcome. It must be able to write, as an LLM can. */
  judge?: MotifOptions["judge"];
  /** The most runs for the judge to read. Defaults to what the cap allows, up to 200. */
  sample?: number;
}

export const explainOptions = loadOptions.extend({
  ...motifOptions.shape,
  motifs,
  spark,
  ...grouped("Paid calls", {
    judge: flag("<name>", `have a model read the runs that are left: ${LLM_NAMES}`, aJudge),
    sample: flag(
      "<n>",
      "the most runs for it to read (default: what the cap allows, up to 200)",
      positiveInteger,
    ),
  }),
});

/** With `keepsAll`, `observed` has the runs with no outcome too. */
async function explainWithNoModel(
  runs: Runs,
  opened: MotifSet,
  options: ExplainOptions,
  { keepsAll = false, norms }: { keepsAll?: boolean; norms?: Precedent["norms"] } = {},
) {
  const [{ observedRun, observeJob }, { findCauses }] = await Promise.all([
    import("./observe.ts"),
    import("./find_causes.ts"),
  ]);
  const [labelled, others]: Observed[][] = [[], []];
  const [errors, skipped]: [MotifError[], Skipped[]] = [[], []];
  let unlabelled = 0;
  for await (
    const pairs of mapRuns(runs, observeJob(opened.detectors, options), options, skipped, { forRates: true })
  ) {
    for (const [member, observation] of pairs) {
      if (observation.errors) errors.push(...findingsOf(member, observation).errors);
      if (member.outcome || keepsAll) {
        (member.outcome ? labelled : others).push(observedRun(member, observation));
      }
      if (!member.outcome) unlabelled++;
    }
  }
  const problems = opened.summarize([], skipped);
  const explanation: Explanation = {
    kind: "explanation",
    ...findCauses(labelled, opened.detectors, norms),
    unlabelled,
    errors: problems.errors.concat(errors),
    skipped: problems.skipped,
  };
  return { explanation, observed: labelled.concat(others) };
}

async function explainWithJudge(runs: Runs, opened: MotifSet, judge: OpenedJudge, options: ExplainOptions) {
  const { withJudge } = await import("./with_judge.ts");
  const { onProgress = notebookProgress() } = options;
  // The set stays open, since the judge reads its runs again.
  using set = await openRuns(runs, options, { forRates: true });
  const { explanation, observed } = await explainWithNoModel(set, opened, options, { keepsAll: true });
  return await withJudge(explanation, observed, set, judge, { sample: options.sample, onProgress });
}

/** For a gate, so no judge is asked. `earlier` explains the tasks that no longer pass; `precedent` is for later runs. */
export async function explainInSeries(
  runs: Runs,
  options: Omit<ExplainOptions, "judge">,
  earlier?: Precedent,
): Promise<{ causes: Cause[]; precedent(): Precedent }> {
  await using opened = await openMotifs(options.motifs, options);
  const { explanation: { causes }, observed } = await explainWithNoModel(runs, opened, options, earlier);
  for (const cause of causes) displayable(cause, options, () => import("./view.ts"));
  const { precedentIn } = await import("./precedent.ts");
  return { causes, precedent: () => precedentIn(observed) };
}

/**
 * Sorts the failed runs into a short ranked list of causes, and says how many are left unexplained. It compares each
 * failed run with the passing runs of its task, and looks for rules across tasks. With no judge it calls no model.
 * A judge reads the runs that are left and those with no outcome, and checks the rules of the system prompt.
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
  // Saved questions would use up the cap, so the judge answers only those that the caller names.
  await using opened = await openMotifs(
    options.motifs,
    options.motifs ? options : { ...options, judge: undefined },
  );
  const judge = opened.judge ??
    (options.judge ? await (await import("../../motif/open_judge.ts")).namedJudge(options) : undefined);
  const explanation = judge
    ? await explainWithJudge(runs, opened, judge, options)
    : (await explainWithNoModel(runs, opened, options)).explanation;
  for (const cause of explanation.causes) displayable(cause, options, () => import("./view.ts"));
  return displayable(explanation, options, () => import("./view.ts"));
}
