// Tests candidates against their control until each has a verdict, or of many, until one has won.

import type { Detector } from "../../motif/detector.ts";
import type { Random } from "../../stats/random.ts";
import type { Candidate } from "./candidate.ts";
import { HarmCheck } from "./harm.ts";
import type { PreparedStep } from "./request/prepare.ts";
import { MOST_SAMPLED_ALIKE, Race } from "./verdict/race.ts";
import { Recurrence } from "./verdict/recurrence.ts";
import { runTrials } from "./verdict/trials.ts";

export const DEFAULT_HEALTHY_SAMPLES = 6;

export interface ComparisonPlan {
  /** The steps with the mistake, by their run. */
  faulty: PreparedStep[][];
  healthy: PreparedStep[][];
  detector: Detector;
  /** How many replies at healthy steps screen a fix that won. */
  healthySamples?: number;
  random: Random;
  /** Ends sampling short of a verdict. The contests stay open, and can be taken up again. */
  isOver?(): boolean;
}

/** What the pairs of a continued experiment have shown already. */
function learnedFrom(candidates: Candidate[]) {
  const race = candidates.length > MOST_SAMPLED_ALIKE ? new Race<Candidate>() : undefined;
  for (const candidate of candidates) {
    for (const pair of candidate.pairs) race?.add(candidate, pair.candidate);
  }
  const recurrence = new Recurrence<PreparedStep>();
  const [longest] = candidates.map(({ pairs }) => pairs).sort((a, b) => b.length - a.length);
  for (const { unit, control, isExtra = false } of longest) recurrence.add(unit, control, isExtra);
  return { race, recurrence };
}

/** Rejects when sending has to stop. The candidates hold what was learned until then. */
export async function compare(candidates: Candidate[], plan: ComparisonPlan): Promise<void> {
  const { faulty, healthy, detector, healthySamples = DEFAULT_HEALTHY_SAMPLES, random } = plan;
  const [{ control }] = candidates;
  const { sampler } = control;
  const { sender, notes } = sampler.setting;
  const { race, recurrence } = learnedFrom(candidates);
  let isSettled = false;

  async function onWin(candidate: Candidate): Promise<void> {
    if (healthySamples > 0 && candidate.harm?.result().harm !== "none found") {
      candidate.harm = new HarmCheck(healthy, candidate.fix, sampler, detector);
      await candidate.harm.run(healthySamples, random);
    }
    if (!race || candidate.comparison().verdict !== "improved") return;
    isSettled = true;
    notes.add(
      "With this many fixes, the most promising were sampled first, and the first to win ended the test.",
    );
  }

  // A check for harm that the cap cut short is taken again. One that raised a doubt is not, or it would wear off.
  for (const candidate of candidates) if (candidate.healthy?.harm === "unchecked") await onWin(candidate);
  await runTrials({
    runs: faulty,
    contests: new Map(candidates.map((candidate) => [candidate, candidate.contest])),
    applies: (site, candidate) => candidate.appliesTo(site),
    sample: (site, candidate) => (candidate?.arm ?? control).sample(site),
    onPair(candidate, pair) {
      candidate.pairs.push(pair);
      if (!pair.isExtra) return;
      notes.add(
        "Extra samples went to the steps where the mistake came back, which raises the rates and the effect.",
      );
    },
    onWin,
    isOver: plan.isOver,
    isSettled: () => isSettled,
    race,
    recurrence,
    concurrency: sender.concurrency,
    random,
  });
}
