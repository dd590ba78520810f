import { listingOf } from "../../model/listing.ts";
import type { Skipped } from "../../model/result.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import type { ProjectOptions } from "../../store/project.ts";
import { withView } from "../common/display.ts";

/** Makes a run show itself, marked with the hits of the project's motifs. */
export function displayableRun<Run extends Trajectory>(run: Run, options: ProjectOptions): Run {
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
  return withView(
    runs,
    options,
    async () => (await import("../list/view.ts")).listView(listingOf(runs, runs.skipped)),
  );
}
