// Sorts the failed runs into causes, with no model.

import { withoutUndefined } from "../../model/json.ts";
import { excerpt } from "../../model/text.ts";
import type { Contrast } from "../../motif/declarative/types.ts";
import type { Detector } from "../../motif/detector.ts";
import { assign, type Candidate, populationOf } from "./candidate.ts";
import { causeMaker } from "./cause.ts";
import type { Observed } from "./observe.ts";
import { withPrecedent } from "./precedent.ts";
import { Contrasts } from "./sources/contrasts.ts";
import { reasonCandidates } from "./sources/reasons.ts";
import { ruleCandidates } from "./sources/rules.ts";
import { endingCandidates, motifCandidates } from "./sources/signs.ts";
import type { Explanation, Unexplained } from "./types.ts";

/** How an agent hands in failed work is not why it failed, so these take only the runs that nothing else explains. */
const CLAIMS = new Set(["false-success", "unverified-success", "failing-check"]);

function failedOf(members: Map<Candidate, Observed[]>): [Candidate, Observed[]][] {
  return Array.from(
    members,
    ([candidate, runs]): [Candidate, Observed[]] => [candidate, runs.filter(({ passed }) => !passed)],
  )
    .filter(([, runs]) => runs.length > 0);
}

function unexplainedOf(left: Observed[], leads: Candidate[]): Unexplained[] {
  const leadOf = new Map(failedOf(assign(leads)).flatMap(([lead, runs]) => runs.map((run) => [run, lead])));
  return left.map((run) => {
    const lead = leadOf.get(run);
    return withoutUndefined({
      ...run.citation,
      reason: run.reason && excerpt(run.reason, 300),
      lead: lead && { step: lead.steps.get(run)!, ...lead.evidence(run) },
    });
  });
}

/** Every run in `runs` has an outcome. `norms` are those of earlier runs. */
export function findCauses(
  runs: readonly Observed[],
  detectors: readonly Detector[],
  norms: readonly Contrast[] = [],
): Pick<Explanation, "failed" | "passed" | "contrasted" | "causes" | "unexplained"> {
  const contrasts = new Contrasts(runs);
  const kinds = contrasts.trusted();
  const claims = detectors.filter(({ info }) => CLAIMS.has(info.name));
  const mistakes = detectors.filter((detector) => !claims.includes(detector));
  const signs = [...endingCandidates(runs), ...motifCandidates(runs, mistakes, kinds)];
  const others = [...signs, ...ruleCandidates(runs, [...kinds, ...signs])];
  const own = failedOf(assign([...contrasts.pooled(kinds, assign([...kinds, ...others])), ...others]));
  const found = withPrecedent(own, runs, norms);
  const leftBy = (causes: [Candidate, Observed[]][]) => {
    const explained = new Set(causes.flatMap(([, members]) => members));
    return runs.filter((run) => !run.passed && !explained.has(run));
  };
  const unsorted = new Set(leftBy(found));
  for (const [claim, members] of failedOf(assign(motifCandidates(runs, claims, kinds)))) {
    const left = members.filter((run) => unsorted.has(run));
    if (left.length) found.push([claim, left]);
  }
  const leads = contrasts.leads();
  found.push(...failedOf(assign(reasonCandidates(leftBy(found), runs, leads))));
  const causeOf = causeMaker(runs);
  return {
    ...populationOf(runs),
    contrasted: contrasts.among.failed,
    causes: found.sort(([, a], [, b]) => b.length - a.length).map(([candidate, members]) =>
      causeOf(candidate, members)
    ),
    unexplained: unexplainedOf(leftBy(found), leads),
  };
}
