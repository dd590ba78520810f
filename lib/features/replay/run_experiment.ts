import { HindcastError } from "../../model/error.ts";
import { withoutUndefined } from "../../model/json.ts";
import { stepExcerpt } from "../../model/steps.ts";
import type { FixRunner } from "../../fix/fix_runner.ts";
import type { MotifSource } from "../../motif/open_motifs.ts";
import { Arm, graderOf } from "./arm.ts";
import { withBest } from "./best.ts";
import { Candidate } from "./candidate.ts";
import { compare } from "./compare.ts";
import {
  changesNothing,
  noteIdleModel,
  type Outgoing,
  type PreparedStep,
  prepareStep,
} from "./request/prepare.ts";
import { NotReplayable, savedStepRef, type Site } from "./request/replayable.ts";
import type { Sampler } from "./sampler.ts";
import { type AnnotatedRun, type SelectionPlan, selectSteps } from "./select.ts";
import type { Experiment, FixResult, TestedStep } from "./types.ts";
import { Contest } from "./verdict/contest.ts";

interface ExperimentPlan extends SelectionPlan {
  motif: MotifSource;
  fixes: FixRunner[];
  /** With no fix, the replays of each step. */
  samples?: number;
  /** How many replies at healthy steps screen a fix that won. */
  healthySamples?: number;
  dryRun?: boolean;
}

/** Leaves out the steps that cannot be replayed, and gives the reasons. */
export async function prepareAll(runs: Site[][], fixes: FixRunner[], { setting }: Sampler) {
  const prepared: PreparedStep[][] = [];
  const refusals: NotReplayable[] = [];
  for (const sites of runs) {
    const steps: PreparedStep[] = [];
    for (const site of sites) {
      await prepareStep(site, fixes, setting).then((step) => steps.push(step), (error) => {
        if (!(error instanceof NotReplayable)) throw error;
        refusals.push(error);
      });
    }
    if (steps.length) prepared.push(steps);
  }
  return { prepared, refusals };
}

export async function prepareFaulty(
  runs: Site[][],
  { fixes, skipped }: Pick<ExperimentPlan, "fixes" | "skipped">,
  sampler: Sampler,
) {
  const { prepared, refusals } = await prepareAll(runs, fixes, sampler);
  if (!prepared.length) throw refusals[0];
  skipped.push(...refusals.map((refusal) => refusal.skipped));
  const idle = fixes.find((fix) => !prepared.flat().some(({ fixed }) => fixed.has(fix)));
  if (idle) throw new HindcastError(changesNothing(idle, "any step with the mistake"));
  for (const fix of fixes) noteIdleModel(prepared.flat(), fix, sampler.setting);
  return prepared;
}

export function testedStep({ run, step }: Site, control: Arm): TestedStep {
  const here = control.graded.filter((sample) => sample.trajectory === run.id && sample.step === step.index);
  const mistakes = here.filter(({ grade }) => grade === "mistake").length;
  const place = savedStepRef({ run, step });
  return withoutUndefined({ ...place, excerpt: stepExcerpt(step), samples: here.length, mistakes });
}

/** Every step has one turn before any has another, so that a cap thins them all alike. */
function sampleBaseline(steps: PreparedStep[], control: Arm): Promise<void> {
  const { sampler } = control;
  return sampler.untilStopped(sampler.turns().map((turn) => control.sample(steps[turn % steps.length])));
}

/** What a result says of its motif and its model, so that it can be shown and continued. */
export function subjectOf({ motif, detector }: Pick<ExperimentPlan, "motif" | "detector">, sampler: Sampler) {
  const { name, description } = detector.info;
  const motifSource = typeof motif === "string" || !("detect" in motif) ? motif : undefined;
  return { motif: name, description, motifSource, model: sampler.setting.model };
}

/** A fix's result in a dry run, which has no verdict. */
export function untested(
  { verdict: _verdict, moreCalls: _more, history: _history, ...fix }: FixResult,
): FixResult {
  return { ...fix, reason: "Nothing was sent." };
}

export const everyRequest = (site: PreparedStep): Outgoing[] => [site.control, ...site.fixed.values()];

export async function runExperiment(
  runs: AsyncIterable<AnnotatedRun>,
  plan: ExperimentPlan,
  sampler: Sampler,
): Promise<Experiment> {
  const { detector, fixes, samples = 5, healthySamples, dryRun, skipped } = plan;
  const selection = await selectSteps(runs, plan);
  const faulty = await prepareFaulty(selection.faulty, plan, sampler);
  const steps = faulty.flat();
  const control = new Arm(sampler, graderOf(detector));
  const candidates = fixes.map((fix) => new Candidate(fix, control, new Contest(fixes.length, "relative")));
  if (!fixes.length) sampler.planned = steps.length * samples;
  if (!dryRun && fixes.length) {
    const { prepared: healthy } = await prepareAll(
      healthySamples === 0 ? [] : selection.healthy,
      fixes,
      sampler,
    );
    await sampler.untilStopped([compare(candidates, { ...plan, faulty, healthy })]);
  } else if (!dryRun) await sampleBaseline(steps, control);
  const results = candidates.map((candidate) => candidate.result(steps));
  return sampler.saved(withBest<Experiment>({
    kind: "experiment",
    ...subjectOf(plan, sampler),
    hits: selection.hits,
    steps: steps.map((site) => testedStep(site, control)),
    control: control.result(),
    fixes: dryRun ? results.map(untested) : results,
    ...sampler.spent(),
    estimate: dryRun ? await sampler.estimate(steps, everyRequest) : undefined,
    skipped,
  }));
}
