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

function recordedChecks(thresholds?: Thresholds): Motif[] {
  const limits = limitsOf(thresholds);
  return [...repeatChecks(limits, recordedSeries), ...confidenceChecks(limits)];
}

/** The checks among the bundled motifs, where other motifs watch for repeated tool calls. */
export const recordedDecisionChecks: readonly Motif[] = recordedChecks();

/** The same motifs, with the bundled decision checks among them set to other limits. */
export function withThresholds<Other>(motifs: readonly Other[], thresholds?: Thresholds): (Motif | Other)[] {
  const adjusted = recordedChecks(thresholds);
  return motifs.map((motif) =>
    adjusted[recordedDecisionChecks.findIndex((check) => check === motif)] ?? motif
  );
}
