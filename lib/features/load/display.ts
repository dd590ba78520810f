import { listingOf } from "../../model/listing.ts";
import type { Skipped } from "../../model/result.ts";
import { isStep } from "../../model/steps.ts";
import { count } from "../../model/text.ts";
import type { Step, Trajectory } from "../../model/trajectory.ts";
import type { ProjectOptions } from "../../store/project.ts";
import { DISPLAY, displayOf, inNotebook, withListView, withView } from "../common/display.ts";

function withStepsView(
  steps: Step[],
  options: ProjectOptions,
  run: { trajectory: string; key: string; threads?: Trajectory["threads"] } = { trajectory: "", key: "" },
): Step[] {
  return withListView(
    steps,
    options,
    async (steps) => (await import("../inspect/view/transcript.ts")).stepsView({ ...run, steps, hits: [] }),
  );
}

/** The kernel prints whatever has no display, such as `[...runs]` or `{ run }`, field by field. */
function shortenInNotebook(run: Trajectory, options: ProjectOptions): void {
  const { id: trajectory, key, steps, threads, outcome } = run;
  const verdict = outcome ? `, ${outcome.success ? "passed" : "failed"}` : "";
  const line = () => `Run ${run.id} (${count(steps.length, "step")}${verdict})`;
  Reflect.defineProperty(run, Symbol.for("nodejs.util.inspect.custom"), { value: line, configurable: true });
  withStepsView(steps, options, { trajectory, key, threads });
  async function display(this: Step) {
    return displayOf((await import("../inspect/view/step.ts")).stepView(this), options);
  }
  for (const step of steps) Reflect.defineProperty(step, DISPLAY, { value: display, configurable: true });
}

/** Steps that are taken from many runs, as by `runs.flatMap((run) => run.steps)`, show themselves too. */
function showMappedSteps(runs: Trajectory[], options: ProjectOptions): void {
  for (const name of ["map", "flatMap"] as const) {
    const value = (...args: unknown[]) => {
      const items: unknown[] = Reflect.apply(Array.prototype[name], runs, args);
      return items.length && items.every(isStep) ? withStepsView(items, options) : items;
    };
    Reflect.defineProperty(runs, name, { value, configurable: true, writable: true });
  }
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
    (runs) => inNotebook() && showMappedSteps(runs, options),
  );
}
