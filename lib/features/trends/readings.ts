import type { RunSet } from "../../catalog/run_set.ts";
import type { Member } from "../../catalog/member.ts";
import type { IsolationOptions } from "../../isolate/sandbox.ts";
import type { Detector } from "../../motif/detector.ts";
import type { MotifError } from "../../motif/scan_run.ts";
import { findingsOf, motifJob, packFindings } from "../common/findings.ts";
import { factsOf, type RunFacts } from "./facts.ts";

/** One run, as trends and alerts see it. */
export interface Reading extends RunFacts {
  failed?: boolean;
  /** The motifs that fired in it. */
  motifs: string[];
  /** The motifs that failed on it, and so say nothing of it. */
  errors: MotifError[];
}

export const readingJob = motifJob(
  import.meta,
  "trends",
  (run, findings) => ({ ...packFindings(findings), facts: factsOf(run) }),
);

/** A run with no steps, such as the trace of a health check, is no run of the agent and has no reading. */
export async function readingsOf(
  set: RunSet,
  detectors: readonly Detector[],
  options: IsolationOptions,
): Promise<[Member, Reading][]> {
  const pairs = await set.map(readingJob(detectors, options));
  return pairs.filter(([member]) => member.own("length") > 0 || member.outcome).map(([member, found]) => {
    const { hits, errors } = findingsOf(member, found);
    const motifs = [...new Set(hits.map(({ motif }) => motif))];
    return [member, { ...found.facts, failed: member.outcome && !member.outcome.success, motifs, errors }];
  });
}
