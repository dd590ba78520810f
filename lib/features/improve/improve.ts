import { isObject } from "../../model/json.ts";
import type { MotifSource } from "../../motif/open_motifs.ts";
import { displayable } from "../common/display.ts";
import type { Runs } from "../common/load_options.ts";
import { checkOptions } from "../common/options.ts";
import type { Cause } from "../explain/types.ts";
import type { Experiment } from "../replay/types.ts";
import { type ImproveOptions, improveOptions } from "./options.ts";

/**
 * Looks for an edit that removes a mistake, and proves it. It proposes several small edits, races them by replay,
 * lets the judge revise them, and confirms the winner on fresh samples from tasks that the proposer never saw. The
 * result is an experiment with every edit that was tried. Its `best` is absent if none was shown to work.
 *
 * @param cause A cause from `explain`, or a motif.
 *
 * @example
 * ```ts
 * import { improve } from "@hindcast/toolkit";
 *
 * const run = [{ role: "user", content: "Greet me." }, { role: "assistant", content: "HELLO" }];
 * const scripted = (_url: string, { body }: RequestInit) =>
 *   Response.json({ choices: [{ message: { content: `${body}`.includes("softly") ? "Hello" : "HELLO" } }] });
 * const shouting = { name: "shouting", description: "Shouts", advice: "Speak softly.", match: { text: "HELLO" } };
 * const { best } = await improve(run, shouting, { model: "openai:scripted", fetch: scripted });
 * console.log(best?.fix?.appendSystem); // Speak softly.
 * ```
 */
export function improve(
  runs: Runs,
  cause?: Cause | MotifSource,
  options?: ImproveOptions,
): Promise<Experiment>;
/**
 * Takes up the commonest cause that `explain` finds in the runs with no judge.
 *
 * @example
 * ```ts
 * import { improve, listRuns } from "@hindcast/toolkit";
 *
 * const { runs } = await listRuns("recorded:", { failed: true });
 * if (runs.length) console.log((await improve("recorded:", { dryRun: true })).estimate);
 * ```
 */
export function improve(runs: Runs, options: ImproveOptions): Promise<Experiment>;
export async function improve(
  runs: Runs,
  second?: Cause | MotifSource | ImproveOptions,
  third?: ImproveOptions,
): Promise<Experiment> {
  // A cause and a motif have a name and a description, and options have neither.
  const isOptions = !third && isObject(second) && !("name" in second || "description" in second);
  const options = checkOptions((isOptions ? second : third ?? {}) as ImproveOptions, improveOptions);
  const mistake = isOptions ? undefined : second as Cause | MotifSource | undefined;
  const { runImprovement } = await import("./run_improvement.ts");
  const result = await runImprovement(runs, mistake ?? undefined, options);
  return displayable(result, options, () => import("../replay/view/views.ts"));
}
