import type { MotifSource } from "../../motif/open_motifs.ts";
import { displayable } from "../common/display.ts";
import type { Runs } from "../common/load_options.ts";
import { checkOptions } from "../common/options.ts";
import type { Experiment } from "../replay/types.ts";
import { type ImproveOptions, improveOptions } from "./options.ts";

/**
 * Looks for an edit that removes a mistake, and proves it. It proposes several small edits, races them by replay,
 * lets the judge revise them, and confirms the winner on fresh samples from tasks that the proposer never saw. The
 * result is an experiment with every edit that was tried. Its `best` is absent if none was shown to work.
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
export async function improve(
  runs: Runs,
  cause: MotifSource,
  options: ImproveOptions = {},
): Promise<Experiment> {
  options = checkOptions(options, improveOptions);
  const { runImprovement } = await import("./run_improvement.ts");
  return displayable(
    await runImprovement(runs, cause, options),
    options,
    () => import("../replay/view/views.ts"),
  );
}
