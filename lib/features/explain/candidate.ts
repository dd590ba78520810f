import type { StepRef } from "../../model/trajectory.ts";
import type { DeclarativeMotif } from "../../motif/declarative/types.ts";
import type { Observed } from "./observe.ts";
import type { Basis } from "./types.ts";

export interface Evidence {
  why: string;
  quote?: string;
  passing?: StepRef;
}

/** Something that may be a cause, with every run that shows it, passing ones too. */
export interface Candidate {
  basis: Basis;
  /** The step at which each run first shows it. */
  steps: Map<Observed, number>;
  /** Of two that show at one step, the lower is taken for the cause. */
  rank: number;
  /** The runs that it could have shown in. */
  among: Population;
  /** Called only for a candidate that becomes a cause. */
  describe(): { name: string; description: string; advice?: string; motif: DeclarativeMotif };
  evidence(run: Observed): Evidence;
}

export interface Population {
  failed: number;
  passed: number;
}

export function populationOf(runs: Iterable<Observed>): Population {
  const population = { failed: 0, passed: 0 };
  for (const { passed } of runs) population[passed ? "passed" : "failed"]++;
  return population;
}

/** A cause comes before its symptoms, so each run goes to the candidate that it shows first. */
export function assign(candidates: readonly Candidate[]): Map<Candidate, Observed[]> {
  // Of two alike, the rarer says more: a wrong id brings a wrong amount with it, and not the other way round.
  const ordered = candidates.toSorted((a, b) => a.rank - b.rank || a.steps.size - b.steps.size);
  const firsts = new Map<Observed, Candidate>();
  for (const candidate of ordered) {
    for (const [run, step] of candidate.steps) {
      if (step < (firsts.get(run)?.steps.get(run) ?? Infinity)) firsts.set(run, candidate);
    }
  }
  const members = new Map(candidates.map((candidate): [Candidate, Observed[]] => [candidate, []]));
  for (const [run, candidate] of firsts) members.get(candidate)!.push(run);
  return members;
}
