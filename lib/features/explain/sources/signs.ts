// Causes that a run shows by itself: a motif's hit, or an ending that was not the agent's doing.

import type { Ending } from "../../../motif/declarative/types.ts";
import { differences } from "../../../motif/contrast/differences.ts";
import type { Detector, Recipe } from "../../../motif/detector.ts";
import { holm } from "../../../stats/holm.ts";
import { type Candidate, populationOf } from "../candidate.ts";
import { chanceOf, precisionOf, SEARCH_LEVEL } from "../chance.ts";
import type { Observed } from "../observe.ts";

const LEAST_PRECISION = 0.85;

const ENDINGS: Record<Ending, { name: string; advice: string }> = {
  "provider-error": {
    name: "The model's provider gave an error",
    advice: "Retry failed model calls, and run these tasks again.",
  },
  "time-out": { name: "The run timed out", advice: "Raise the time limit, or find what was slow." },
  "limit": {
    name: "The harness stopped the run at a limit",
    advice: "Raise the limit, or find what used it up.",
  },
  "crash": {
    name: "The harness ended the run with an error",
    advice: "Mend the error, and run these tasks again.",
  },
};

/** Those that go with failure. With too few passing runs for any test to succeed, `isCertain` ones need none. */
function beyondChance(candidates: Candidate[], isCertain: (candidate: Candidate) => boolean): Candidate[] {
  const shown = candidates.map(({ steps }) => populationOf(steps.keys()));
  const chances = holm(candidates.map(({ among }, at) => chanceOf(shown[at], among)));
  return candidates.filter((candidate, at) =>
    (shown[at].passed === 0 && isCertain(candidate)) ||
    (chances[at] <= SEARCH_LEVEL && precisionOf(shown[at], candidate.among) >= LEAST_PRECISION)
  );
}

/**
 * At a call, a contrast knows more than a motif: which argument is wrong, and what it should be. Where the agent stops,
 * a motif can say why it left the work undone, as when it wrote its call as text.
 */
function rankOf(hits: Map<Observed, { step: number }>, recipe: Recipe | undefined): number {
  const isSavedCause = recipe && "declared" in recipe && recipe.declared.unlike;
  const atStops = [...hits].filter(([{ conduct }, { step }]) => step === conduct.stop).length;
  return atStops > hits.size / 2 && !isSavedCause ? -1 : differences.length;
}

export function motifCandidates(
  runs: readonly Observed[],
  detectors: readonly Detector[],
  found: Candidate[],
): Candidate[] {
  const among = populationOf(runs);
  const hitsOf = Map.groupBy(
    runs.flatMap((run) => (run.hits ?? []).map((hit) => ({ run, ...hit }))),
    ({ motif }) => motif,
  );
  const errors = new Set<Candidate>();
  const candidates = detectors.flatMap(({ info: { name, description, advice, severity }, recipe }) => {
    const hits = new Map(hitsOf.get(name)?.map((hit) => [hit.run, hit]));
    if (!hits.size) return [];
    const candidate: Candidate = {
      basis: "motif",
      steps: new Map(Array.from(hits, ([run, { step }]) => [run, step])),
      rank: rankOf(hits, recipe),
      among,
      evidence: (run) => ({ why: hits.get(run)!.note }),
      describe: () => ({
        name: description.replace(/\.$/, "") || name,
        description: `The motif ${name} finds it.`,
        advice,
        motif: { name, description, severity, use: name },
      }),
    };
    if (severity === "error") errors.add(candidate);
    return candidate;
  });
  // Where nothing passed there is nothing to compare with, and an error is a mistake by definition.
  return beyondChance(candidates, (candidate) => among.passed === 0 && errors.has(candidate)).filter(
    ({ steps }) => {
      // A hit that is harmless where nothing else went wrong is a mistake that was repaired.
      const alone = populationOf(steps.keys().filter((run) => !found.some((other) => other.steps.has(run))));
      return alone.passed === 0 || precisionOf(alone, among) >= LEAST_PRECISION;
    },
  );
}

export function endingCandidates(runs: readonly Observed[]): Candidate[] {
  const among = populationOf(runs);
  const byEnding = Map.groupBy(runs.filter(({ ending }) => ending), ({ ending }) => ending!.ending);
  const candidates = Array.from(byEnding, ([ending, ended]): Candidate => {
    const { name, advice } = ENDINGS[ending];
    return {
      basis: "outside",
      steps: new Map(ended.map((run) => [run, run.ending!.step])),
      rank: -2,
      among,
      evidence: (run) => ({ why: `It ended with: ${run.ending!.note}` }),
      describe: () => ({
        name,
        description: "The run was ended from outside, before the agent had finished.",
        advice,
        motif: { name: `ended-by-${ending}`, description: name, advice, ending },
      }),
    };
  });
  return beyondChance(candidates, () => true);
}
