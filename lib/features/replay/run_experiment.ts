import { HindcastError } from "../../model/error.ts";
import { withoutUndefined } from "../../model/json.ts";
import { stepExcerpt } from "../../model/steps.ts";
import type { FixRunner } from "../../fix/fix_runner.ts";
import { Arm, type Grader } from "./arm.ts";
import { Candidate } from "./candidate.ts";
import { gradeOf } from "./grade.ts";
import { HarmCheck } from "./harm.ts";
import { changesNothing, noteIdleModel, type PreparedStep, prepareStep } from "./request/prepare.ts";
import { NotReplayable, savedStepRef, type Site } from "./request/replayable.ts";
import type { Sampler } from "./sampler.ts";
import { type AnnotatedRun, type SelectionPlan, selectSteps } from "./select.ts";
import type { Experiment, TestedStep } from "./types.ts";
import { runTrials } from "./verdict/trials.ts";

interface ExperimentPlan extends SelectionPlan {
  fixes: FixRunner[];
  /** With no fix, the replays of each step. */
  samples?: number;
  /** How many replies at healthy steps screen a fix that won. */
  healthySamples?: number;
  dryRun?: boolean;
}

/** Leaves out the steps that cannot be replayed, and gives the reasons. */
async function prepareAll(runs: Site[][], fixes: FixRunner[], { setting }: Sampler) {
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

async function prepareFaulty(runs: Site[][], { fixes, skipped }: ExperimentPlan, sampler: Sampler) {
  const { prepared, refusals } = await prepareAll(runs, fixes, sampler);
  if (!prepared.length) throw refusals[0];
  skipped.push(...refusals.map((refusal) => refusal.skipped));
  const idle = fixes.find((fix) => !prepared.flat().some(({ fixed }) => fixed.has(fix)));
  if (idle) throw new HindcastError(changesNothing(idle, "any step with the mistake"));
  for (const fix of fixes) noteIdleModel(prepared.flat(), fix, sampler.setting);
  return prepared;
}

function testedStep({ run, step }: Site, control: Arm): TestedStep {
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

async function compare(
  faulty: PreparedStep[][],
  healthySites: Site[][],
  candidates: Candidate[],
  { fixes, detector, healthySamples = 6, random }: ExperimentPlan,
): Promise<void> {
  const [{ control }] = candidates;
  const { sampler } = control;
  const { prepared: healthy } = await prepareAll(healthySamples ? healthySites : [], fixes, sampler);
  await sampler.untilStopped([runTrials({
    runs: faulty,
    contests: new Map(candidates.map((candidate) => [candidate, candidate.contest])),
    applies: (site, candidate) => candidate.appliesTo(site),
    sample: (site, candidate) => (candidate?.arm ?? control).sample(site),
    async onWin(candidate) {
      if (healthySamples === 0) return;
      candidate.harm = new HarmCheck(healthy, candidate.fix, sampler, detector);
      await candidate.harm.run(healthySamples, random);
    },
    concurrency: sampler.setting.sender.concurrency,
    random,
  })]);
}

export async function runExperiment(
  runs: AsyncIterable<AnnotatedRun>,
  plan: ExperimentPlan,
  sampler: Sampler,
): Promise<Experiment> {
  const { detector, fixes, samples = 5, dryRun, skipped } = plan;
  const selection = await selectSteps(runs, plan);
  const faulty = await prepareFaulty(selection.faulty, plan, sampler);
  const steps = faulty.flat();
  const grader: Grader = async ({ run, step }, sample) =>
    gradeOf(sample, await detector.score(run, step.index, sample));
  const control = new Arm(sampler, grader);
  const candidates = fixes.map((fix) => new Candidate(fix, control, fixes.length));
  if (!fixes.length) sampler.planned = steps.length * samples;
  if (!dryRun && fixes.length) await compare(faulty, selection.healthy, candidates, plan);
  else if (!dryRun) await sampleBaseline(steps, control);
  const everyArm = (site: PreparedStep) => [site.control, ...site.fixed.values()];
  return sampler.saved<Experiment>(withoutUndefined({
    kind: "experiment",
    motif: detector.info.name,
    hits: selection.hits,
    steps: steps.map((site) => testedStep(site, control)),
    control: control.result(),
    fixes: candidates.map((candidate) => candidate.result(steps)),
    ...sampler.spent(),
    estimate: dryRun ? await sampler.estimate(steps, everyArm) : undefined,
    skipped,
  }));
}
