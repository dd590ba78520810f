import { synchronous } from "../isolate/checks.ts";
import { messageOf } from "../model/error.ts";
import type { Hit, Motif, Past, Severity } from "../model/motif.ts";
import { RunPasts } from "../model/past.ts";
import { stepRefOf } from "../model/run_name.ts";
import { inFocus, stepExcerpt } from "../model/steps.ts";
import { excerpt } from "../model/text.ts";
import type { Step, StepRef, Trajectory } from "../model/trajectory.ts";

const NOTE_LIMIT = 400;

/** What describes a motif, wherever its code runs. */
export interface MotifInfo {
  /** Its name. */
  name: string;
  /** The mistake, in one line. */
  description: string;
  /** How much a hit matters. */
  severity: Severity;
  /** What to change so that it stops. */
  advice?: string;
}

/** A motif that failed on a run. Only its first failure in each run is listed. */
export interface MotifError extends Partial<StepRef> {
  /** The motif's name. */
  motif: string;
  /** What it threw, or why it could not run. */
  message: string;
  /** Set if its judge was not asked, because of the cap, or has yet to answer in a batch. */
  unasked?: boolean;
}

/** What some motifs found in one run. */
export interface Findings {
  hits: Hit[];
  errors: MotifError[];
}

export function infoOf(
  { name, description = "", severity = "warning", advice }: Omit<Motif, "detect">,
): MotifInfo {
  return { name, description, severity, ...(advice ? { advice } : {}) };
}

/** Tests every step in focus against every motif, in one pass. */
export function scanRun(run: Trajectory, motifs: readonly Motif[]): Findings {
  const hits: Hit[] = [];
  const errors = new Map<Motif, MotifError>();
  const addHit = ({ name, severity = "warning" }: Motif, step: Step, evidence: unknown, cost?: number) => {
    const note = evidence && typeof evidence === "string" ? excerpt(evidence, NOTE_LIMIT) : stepExcerpt(step);
    const wasted = Number.isFinite(cost) && cost! > 0 && { cost };
    hits.push({ ...stepRefOf(run, step.index), motif: name, severity, note, ...wasted });
  };
  const addError = (motif: Motif, { index }: Step, error: unknown) => {
    if (errors.has(motif)) return;
    const message = excerpt(messageOf(error), NOTE_LIMIT);
    errors.set(motif, { ...stepRefOf(run, index), motif: motif.name, message });
  };
  const endThread = (motif: Motif, past: Past) => {
    try {
      for (const { step, note, cost } of synchronous(motif.end?.(past), "end") ?? []) {
        if (!run.steps[step]) throw new RangeError(`end named step ${step}, which the run does not have`);
        if (inFocus(run, step)) addHit(motif, run.steps[step], note, cost);
      }
    } catch (error) {
      addError(motif, past.steps[past.steps.length - 1], error);
    }
  };

  // Motifs differ in shape, which makes each look-up of `detect` slow.
  const detects = motifs.map((motif) => motif.detect);
  const test = (step: Step, past: Past) => {
    for (let place = 0; place < detects.length; place++) {
      try {
        const evidence = detects[place].call(motifs[place], step, past);
        if (!evidence) continue;
        const motif = motifs[place];
        addHit(motif, step, synchronous(evidence, "detect"), synchronous(motif.cost?.(step, past), "cost"));
      } catch (error) {
        addError(motifs[place], step, error);
      }
    }
  };
  const pasts = new RunPasts(run);
  run.steps.forEach((step) => {
    if (inFocus(run, step.index)) test(step, pasts.before(step));
    pasts.add(step);
  });
  for (const past of pasts.threads()) for (const motif of motifs) endThread(motif, past);
  return { hits: hits.sort((a, b) => a.step - b.step), errors: [...errors.values()] };
}
