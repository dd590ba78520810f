// Which of a scan's findings to look at first.

import type { Severity } from "../model/motif.ts";
import { severities } from "../model/severity.ts";
import { benjaminiHochberg } from "../stats/benjamini_hochberg.ts";
import { fisherTest } from "../stats/fisher.ts";

const FALSE_FINDINGS = 0.05;
/** A motif is about as common in successful runs if its rate there is at least this part of that in failed ones. */
const ABOUT_AS_COMMON = 0.8;

interface Share {
  runs: number;
  of: number;
}

interface Found {
  severity: Severity;
  hits: number;
  share: Share;
  failed?: Share;
  succeeded?: Share;
  cost?: number;
  goesWithFailure?: boolean;
}

function rate(share: Share | undefined): number {
  return share?.runs ? share.runs / share.of : 0;
}

function withOutcomes<Summary extends Found>(motifs: Summary[]): Summary[] {
  const tested = motifs.filter(({ failed, succeeded }) =>
    failed && succeeded && failed.runs + succeeded.runs > 0
  );
  const trials = (share: Share) => ({ hits: share.runs, trials: share.of });
  const pValues = benjaminiHochberg(
    tested.map(({ failed, succeeded }) =>
      fisherTest(trials(succeeded!), trials(failed!), { alternative: "greater" })
    ),
  );
  return motifs.map((motif) => {
    const at = tested.indexOf(motif);
    if (at < 0) return motif;
    if (pValues[at] <= FALSE_FINDINGS) return { ...motif, goesWithFailure: true };
    // One hit says too little.
    const isAsCommon = motif.succeeded!.runs > 1 &&
      rate(motif.succeeded) >= ABOUT_AS_COMMON * rate(motif.failed);
    return isAsCommon ? { ...motif, goesWithFailure: false } : motif;
  });
}

/** Sets `goesWithFailure`, and sorts. `spent` is the cost of all runs. */
export function ranked<Summary extends Found>(motifs: Summary[], spent: number): Summary[] {
  const excess = ({ goesWithFailure, failed, succeeded }: Found) =>
    goesWithFailure ? rate(failed) - rate(succeeded) : 0;
  // An error may lose the whole run, so its share of the runs compares with another motif's share of the money.
  const stake = ({ severity, share, cost = 0, goesWithFailure }: Found) =>
    Math.max(spent && cost / spent, severity === "error" && goesWithFailure !== false ? rate(share) : 0);
  const keys: ((motif: Found) => number)[] = [
    ({ hits }) => Number(hits > 0),
    excess,
    stake,
    ({ goesWithFailure }) => Number(goesWithFailure !== false),
    ({ severity }) => -severities.indexOf(severity),
    ({ share }) => share.runs,
    ({ hits }) => hits,
  ];
  return withOutcomes(motifs).toSorted((a, b) => keys.reduce((order, key) => order || key(b) - key(a), 0));
}
