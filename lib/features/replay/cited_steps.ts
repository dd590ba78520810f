import { ownId } from "../../model/run_name.ts";
import type { StepRef } from "../../model/trajectory.ts";
import type { Experiment, Replay } from "./types.ts";

/** Every step that a result points at, each once. */
export function citedSteps(result: Experiment | Replay): StepRef[] {
  if (result.kind === "replay") return [result];
  const { steps, control, fixes } = result;
  const examples = [control, ...fixes].flatMap((arm) => arm.examples);
  const further = fixes.flatMap(({ healthy, beforeAndAfter = [] }) =>
    [healthy?.example ?? [], beforeAndAfter].flat()
  );
  return [...new Set([...steps, ...examples, ...further])];
}

/** Changes the path of every cited run in place, also where it is a part of the run's id. */
export function changeSources(result: Experiment | Replay, change: (step: StepRef) => StepRef): void {
  for (const step of citedSteps(result)) {
    const [id, { source }] = [ownId({ id: step.trajectory, source: step.source }), change(step)];
    if (source !== undefined) {
      Object.assign(step, { source }, id !== step.trajectory && { trajectory: `${source}#${id}` });
    }
  }
}
