import { listingOf } from "../../model/listing.ts";
import type { Skipped } from "../../model/result.ts";
import { count } from "../../model/text.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import type { ProjectOptions } from "../../store/project.ts";
import { inNotebook, withListView, withView } from "../common/display.ts";

/** The kernel prints whatever has no display, such as `[...runs]` or `{ run }`, field by field. */
function shortenInNotebook(run: Trajectory, options: ProjectOptions): void {
  const { id: trajectory, key, steps, threads, outcome } = run;
  const verdict = outcome ? `, ${outcome.success ? "passed" : "failed"}` : "";
  const line = () => `Run ${run.id} (${count(steps.length, "step")}${verdict})`;
  Reflect.defineProperty(run, Symbol.for("nodejs.util.inspect.custom"), { value: line, configurable: true });
  withListView(steps, options, async (steps) => {
    const { stepsView } = await import("../inspect/view/transcript.ts");
    return stepsView({ trajectory, key, steps, threads, hits: [] });
  });
}

/** Makes a run show itself, marked with the hits of the project's motifs. */
export function displayableRun<Run extends Trajectory>(run: Run, options: ProjectOptions): Run {
  if (inNotebook()) shortenInNotebook(run, options);
  return withView(run, options, async () => {
    const [{ markRuns }, { runView }] = await Promise.all([
      import("../inspect/inspect.ts"),
      import("../inspect/view/run.ts"),
    ]);
    return runView((await markRuns([run], options)).get(run)!);
  });
}

/** Makes a list of runs show itself as a table. */
export function displayableRuns<List extends Trajectory[] & { skipped?: Skipped[] }>(
  runs: List,
  options: ProjectOptions,
): List {
  return withListView(
    runs,
    options,
    async (runs) => (await import("../list/view.ts")).listView(listingOf(runs, runs.skipped)),
  );
}
