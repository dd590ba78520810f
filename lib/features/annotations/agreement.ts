import type { PlacedAnnotation } from "../../catalog/annotations.ts";
import { withoutUndefined } from "../../model/json.ts";
import type { Hit } from "../../model/motif.ts";
import type { Interval, Skipped } from "../../model/result.ts";
import { stepRefOf } from "../../model/run_name.ts";
import { stepExcerpt } from "../../model/steps.ts";
import type { StepRef, Trajectory } from "../../model/trajectory.ts";
import type { MotifError } from "../../motif/scan_run.ts";
import { wilson } from "../../stats/wilson.ts";
import type { Experiment } from "../replay/types.ts";

/** An annotated step, and what the motif made of it. */
export interface JudgedStep extends StepRef {
  /** Whether the annotation says that the motif should fire. */
  annotated: boolean;
  /** Whether it did. */
  fired: boolean;
  /** The motif's evidence, else the start of the step. */
  excerpt: string;
  /** The annotation's note. */
  note?: string;
}

/** How well a motif agrees with its annotations. */
export interface MotifTest {
  /** Names the result's view. */
  kind: "motif-test";
  /** The motif's name. */
  motif: string;
  /** How many annotations were checked. */
  annotations: number;
  /** The share of its annotated hits that are right; null if it fired on no annotated step. */
  precision: Interval | null;
  /** The share of the annotated mistakes that it found; null if there are none. */
  recall: Interval | null;
  /** The steps where it and the annotation differ. */
  disagreements: JudgedStep[];
  /** Its hits in those runs that have no annotation yet. */
  unannotated: Hit[];
  /** Where it threw. */
  errors: MotifError[];
  /** The annotations that could not be checked, and why. */
  skipped: Skipped[];
  /** If replays were asked for, an experiment with no fix: how often the mistake comes back. */
  baseline?: Experiment;
}

export function judgeSteps(run: Trajectory, hits: Hit[], placed: PlacedAnnotation[]): JudgedStep[] {
  const hitAt = new Map(hits.map((hit) => [hit.step, hit]));
  const latest = new Map(placed.map(({ annotation, index }) => [index, annotation]));
  return [...latest].flatMap(([step, { hit: annotated, note }]) => {
    if (step === undefined) return [];
    const excerpt = hitAt.get(step)?.note ?? stepExcerpt(run.steps[step]);
    return [withoutUndefined({ ...stepRefOf(run, step), annotated, fired: hitAt.has(step), excerpt, note })];
  });
}

export function agreementOf(
  steps: JudgedStep[],
): Pick<MotifTest, "annotations" | "precision" | "recall" | "disagreements"> {
  const found = steps.filter(({ annotated, fired }) => annotated && fired).length;
  const foundAmong = ({ length }: JudgedStep[]) => length ? wilson(found, length) : null;
  return {
    annotations: steps.length,
    precision: foundAmong(steps.filter(({ fired }) => fired)),
    recall: foundAmong(steps.filter(({ annotated }) => annotated)),
    disagreements: steps.filter(({ annotated, fired }) => annotated !== fired),
  };
}
