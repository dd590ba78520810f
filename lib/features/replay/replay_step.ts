import { HindcastError } from "../../model/error.ts";
import { withoutUndefined } from "../../model/json.ts";
import type { Step } from "../../model/trajectory.ts";
import type { FixRunner } from "../../fix/fix_runner.ts";
import { changesNothing, noteIdleModel, prepareStep } from "./request/prepare.ts";
import type { Site } from "./request/replayable.ts";
import type { Sampler } from "./sampler.ts";
import type { Replay } from "./types.ts";

export interface ReplayPlan {
  samples: number;
  fix?: FixRunner;
  dryRun?: boolean;
}

export async function replayStep(site: Site, sampler: Sampler, plan: ReplayPlan): Promise<Replay> {
  const { run, step } = site;
  const { fix, dryRun } = plan;
  const prepared = await prepareStep(site, fix ? [fix] : [], sampler.setting);
  const outgoing = fix ? prepared.fixed.get(fix) : prepared.control;
  if (!outgoing) throw new HindcastError(changesNothing(fix as FixRunner, `step ${step.index}`));
  if (fix) noteIdleModel([prepared], fix, sampler.setting);
  const samples: Step[] = [];
  sampler.planned = plan.samples;
  const take = async () => samples.push(await sampler.sample(site, outgoing, fix?.info.name));
  if (!dryRun) await sampler.untilStopped(sampler.turns().map(take));
  return sampler.saved<Replay>(withoutUndefined({
    kind: "replay",
    trajectory: run.id,
    step: step.index,
    fix: fix?.info.name,
    original: step,
    samples,
    ...sampler.spent(),
    estimate: dryRun ? await sampler.estimate([prepared], () => [outgoing]) : undefined,
  }));
}
