import type { Trajectory } from "../../model/trajectory.ts";
import type { Redactor } from "../../redact/redact.ts";
import { holm } from "../../stats/holm.ts";
import { normalCdf } from "../../stats/normal.ts";
import { seededRandom, shuffled } from "../../stats/random.ts";
import { declare } from "./declare.ts";
import { patternsIn } from "./patterns.ts";
import { Sample } from "./sample.ts";
import { LEVEL, type PatternGroup, search } from "./search.ts";
import { taskOf } from "./strata.ts";
import type { MinedMotif } from "./types.ts";

/** With fewer runs, setting some aside would cost more findings than it protects. */
const RUNS_FOR_HOLDING_OUT = 300;
const CONFIRMATION_LEVEL = 0.05;
/** In thousands of runs, differences too small to matter become significant. */
const SMALLEST_DIFFERENCE = 0.1;
const MOST_LEADS = 30;

/** Sets aside about a quarter of the runs, by whole tasks where there are enough of them. */
function split(runs: Trajectory[]): [searched: Trajectory[], heldOut: Trajectory[]] {
  if (runs.length < RUNS_FOR_HOLDING_OUT) return [runs, []];
  const tasks = [...Map.groupBy(runs, taskOf).values()];
  const units = shuffled(tasks.length >= 40 ? tasks : runs.map((run) => [run]), seededRandom(1));
  const quarter = Math.floor(units.length / 4);
  return [units.slice(quarter).flat(), units.slice(0, quarter).flat()];
}

/** Groups leads, each under the best one that marks most of its runs. */
function clusters(leads: PatternGroup[]): PatternGroup[][] {
  const groups: { runs: Set<number>; leads: PatternGroup[] }[] = [];
  for (const lead of leads) {
    const group = groups.find(({ runs }) =>
      lead.members.filter((run) => runs.has(run)).length > 0.7 * Math.min(lead.members.length, runs.size)
    );
    if (group) group.leads.push(lead);
    else groups.push({ runs: new Set(lead.members), leads: [lead] });
  }
  return groups.slice(0, MOST_LEADS).map((group) => group.leads);
}

/** The search reads only the ends of long texts, so the evidence comes from running the motif itself. */
function candidateOf(cluster: PatternGroup[], searched: Sample): MinedMotif | undefined {
  for (const lead of cluster.slice(0, 5)) {
    const motif = declare(lead.patterns[0]);
    const { members, examples, ...rates } = searched.measure(motif);
    const exposure = searched.byLength.exposure(members);
    const p = lead.pValueOf(searched.byLength.strength(exposure));
    const riskDifference = Math.min(1, searched.byLength.excess(exposure) / exposure.weight);
    if (p > LEVEL || !(riskDifference >= SMALLEST_DIFFERENCE)) continue;
    const others = cluster.flatMap(({ patterns }) => patterns.slice(0, 3)).filter((each) =>
      each !== lead.patterns[0]
    );
    const alike = others.slice(0, 5).map((pattern) => declare(pattern).description);
    const tasks = searched.byTask;
    const withinTasks = tasks && { pWithinTasks: normalCdf(-tasks.score(tasks.exposure(members))) };
    return { ...motif, evidence: { ...rates, riskDifference, p, ...withinTasks, examples, alike } };
  }
}

function confirmWithinTasks(candidates: MinedMotif[]): MinedMotif[] {
  const adjusted = holm(candidates.map(({ evidence }) => evidence.pWithinTasks ?? 0));
  return candidates.filter((_, at) => adjusted[at] <= CONFIRMATION_LEVEL);
}

function confirmOn(heldOut: Sample, candidate: MinedMotif): MinedMotif[] {
  const { members, failed, succeeded } = heldOut.measure(candidate);
  if (normalCdf(-heldOut.byLength.score(heldOut.byLength.exposure(members))) > CONFIRMATION_LEVEL) return [];
  return [{ ...candidate, evidence: { ...candidate.evidence, heldOut: { failed, succeeded } } }];
}

function withDistinctNames(candidates: MinedMotif[]): MinedMotif[] {
  return candidates.map((candidate, at) =>
    candidates.findIndex(({ name }) => name === candidate.name) < at
      ? { ...candidate, name: `${candidate.name}-${at + 1}` }
      : candidate
  );
}

/** Searches runs, all of which have outcomes. A pattern that holds a secret is never proposed. */
export function mine(runs: Trajectory[], redact: Redactor) {
  const [searchedRuns, heldOutRuns] = split(runs);
  const fewest = Math.max(4, searchedRuns.length / 100);
  const patterns = [...patternsIn(searchedRuns)].filter(([key, { length }]) =>
    length >= fewest && length < searchedRuns.length && redact(key) === key
  );
  const searched = new Sample(searchedRuns);
  const found = clusters(search(patterns, searched.byLength)).flatMap((cluster) =>
    candidateOf(cluster, searched) ?? []
  );
  const heldOut = heldOutRuns.length ? new Sample(heldOutRuns) : undefined;
  const confirmed = confirmWithinTasks(found).flatMap((each) => heldOut ? confirmOn(heldOut, each) : each);
  return {
    candidates: withDistinctNames(confirmed),
    tested: patterns.length,
    unconfirmed: found.length - confirmed.length,
    heldOut: heldOutRuns.length,
  };
}
