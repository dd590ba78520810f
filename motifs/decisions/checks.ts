import type { Motif } from "../../lib/model/motif.ts";
import type { Thresholds } from "../../lib/model/thresholds.ts";
import { confidenceChecks } from "./confidence.ts";
import { recordedSeries, repeatChecks, replySeries } from "./repeats.ts";
import { limitsOf } from "./thresholds.ts";

/** The checks of `trace --analyze` as motifs. */
export function allDecisionChecks(thresholds: Thresholds = {}): Motif[] {
  const limits = limitsOf(thresholds);
  return [
    ...repeatChecks(limits, (past) => [...recordedSeries(past), replySeries(past)]),
    ...confidenceChecks(limits),
  ];
}

/** The checks among the bundled motifs. They leave repeated tool calls to other motifs. */
export function recordedDecisionChecks(thresholds?: Thresholds): Motif[] {
  const limits = limitsOf(thresholds);
  return [...repeatChecks(limits, recordedSeries), ...confidenceChecks(limits)];
}
