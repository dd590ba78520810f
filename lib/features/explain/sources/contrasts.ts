// Causes from the contrast of each failed run with the passing runs of its task.

import { differences, type Kind } from "../../../motif/contrast/differences.ts";
import { wordsFor } from "../../../motif/contrast/wording.ts";
import { holm } from "../../../stats/holm.ts";
import { sum } from "../../../stats/mean.ts";
import { evidenceOf } from "../contrast/evidence.ts";
import { type Finding, Norms } from "../contrast/norms.ts";
import type { Comparison } from "../contrast/task_norm.ts";
import { nameFrom } from "../../mine/declare.ts";
import { type Candidate, type Population, populationOf } from "../candidate.ts";
import { CAUSE_LEVEL, chanceOf, precisionOf, SEARCH_LEVEL } from "../chance.ts";
import type { Observed } from "../observe.ts";
import { worthwhile } from "./worthwhile.ts";

const LEAST_PRECISION = 0.7;
const [STEADY_NOISE, LEAD_NOISE] = [0.1, 0.3];
/** Further kinds are put together by their difference, so that the list stays short. */
const MOST_NAMED = 10;

export interface ContrastCandidate extends Candidate {
  /** They all have one difference. */
  kinds: Kind[];
  /** The tasks in which each kind is looked for. */
  comparisons: Set<Comparison>;
}

function wordsOf(kinds: Kind[], isRest: boolean): { name: string; description: string; advice: string } {
  const [{ difference, tool, argument }] = kinds;
  const { name, passing, advice } = wordsFor({
    difference,
    tool: kinds.every((kind) => kind.tool === tool) ? tool : undefined,
    argument: kinds.length === 1 ? argument?.split(".").at(-1) : undefined,
  });
  const description = `Passing runs of the same task ${passing}.`;
  if (kinds.length === 1) return { name, description, advice };
  const parts = kinds.map(({ tool, argument }) => `\`${[tool, argument].filter(Boolean).join(".")}\``);
  return {
    name: isRest ? `${name} (other cases)` : name,
    description: `${description} It covers ${parts.join(", ")}.`,
    advice,
  };
}

export class Contrasts {
  /** The runs that have another passing run of their task. */
  readonly among: Population;
  #norms: Norms<Observed>;
  #findings = new Map<Kind, Map<Observed, Finding>>();

  constructor(runs: readonly Observed[]) {
    this.#norms = new Norms(runs);
    const compared = runs.filter((run) => this.#norms.passingOf(run).length > Number(run.passed));
    this.among = populationOf(compared);
    for (const run of compared) {
      for (const finding of this.#norms.findingsOf(run)) {
        this.#findings.getOrInsertComputed(finding.kind, () => new Map()).set(run, finding);
      }
    }
  }

  /** One candidate for each kind that a run shows, however rarely, where passing runs seldom do. */
  leads(): ContrastCandidate[] {
    return Array.from(this.#findings, ([kind, found]) => {
      // Passing runs vary more in what they look up and say than in what they do.
      const most = /lookup|figure|question/.test(kind.difference) ? STEADY_NOISE : LEAD_NOISE;
      const steady = found.values().filter(({ noise }) => noise <= most).map(({ comparison }) => comparison);
      return this.#candidateOf([kind], new Set(steady));
    });
  }

  /** The kinds that go with failure, each in the tasks where it is worth looking for. */
  trusted(): ContrastCandidate[] {
    if (!this.#goWithFailure()) return [];
    const precise = [...this.#findings].filter(([, found]) =>
      precisionOf(populationOf(found.keys()), this.among) >= LEAST_PRECISION
    );
    const comparisons = worthwhile(precise, this.#norms, this.among);
    return precise.map(([kind]) => this.#candidateOf([kind], comparisons));
  }

  /** Keeps the commonest kinds apart, and puts the others together by their difference. Chance may explain none. */
  pooled(candidates: ContrastCandidate[], members: Map<Candidate, Observed[]>): ContrastCandidate[] {
    const counts = new Map(
      Array.from(members, ([candidate, runs]) => [candidate, populationOf(runs).failed]),
    );
    const failures = (candidate: Candidate) => counts.get(candidate)!;
    const explained = [...members.values()].flat().filter((run) =>
      !run.passed && this.#norms.passingOf(run).length
    );
    // The failures that other causes explain say nothing about this one.
    const matters = (family: Candidate[]) => {
      const failed = sum(family.map(failures));
      const { passed } = populationOf(new Set(family.flatMap(({ steps }) => [...steps.keys()])));
      const among = { ...this.among, failed: this.among.failed - explained.length + failed };
      return failed > 1 && chanceOf({ failed, passed }, among) <= CAUSE_LEVEL;
    };
    const named = candidates.filter((each) => matters([each])).sort((a, b) => failures(b) - failures(a))
      .slice(0, MOST_NAMED);
    const rest = Map.groupBy(
      candidates.filter((each) => each.steps.size && !named.includes(each)),
      ({ rank }) => rank,
    );
    const pools = [...rest].filter(([, family]) => matters(family)).map(([rank, family]) => {
      const isRest = named.some((other) => other.rank === rank);
      return {
        ...this.#candidateOf(family.flatMap(({ kinds }) => kinds), family[0].comparisons, isRest),
        rank: rank + 0.1,
      };
    });
    return [...named, ...pools];
  }

  /** All differences together show many small causes, each apart shows one among noise, and so do the steady ones. */
  #goWithFailure(): boolean {
    const findings = [...this.#findings.values()].flatMap((found) => [...found]);
    const groups = [findings, findings.filter(([, { noise }]) => noise <= STEADY_NOISE)]
      .flatMap((some) => [some, ...Map.groupBy(some, ([, { kind }]) => kind.difference).values()]);
    const chances = groups.map((group) =>
      chanceOf(populationOf(new Set(group.map(([run]) => run))), this.among)
    );
    return holm(chances).some((chance) => chance <= SEARCH_LEVEL);
  }

  #candidateOf(kinds: Kind[], comparisons: Set<Comparison>, isRest = false): ContrastCandidate {
    const firsts = new Map<Observed, Finding>();
    for (const [run, finding] of kinds.flatMap((kind) => [...this.#findings.get(kind)!])) {
      if (!comparisons.has(finding.comparison)) continue;
      if (finding.step < (firsts.get(run)?.step ?? Infinity)) firsts.set(run, finding);
    }
    return {
      kinds,
      comparisons,
      basis: "contrast",
      steps: new Map(Array.from(firsts, ([run, { step }]) => [run, step])),
      rank: differences.indexOf(kinds[0].difference),
      among: this.among,
      evidence: (run) => {
        const { why, beside } = evidenceOf(run, firsts.get(run)!, this.#norms.passingOf(run));
        return beside ? { why, passing: { ...beside[0].citation, step: beside[1] } } : { why };
      },
      describe: () => {
        const words = wordsOf(kinds, isRest);
        const unlike = kinds.map((kind) => this.#norms.contrastFor(kind, comparisons));
        const { name, advice } = words;
        return {
          ...words,
          motif: { name: nameFrom(name), description: name, severity: "error", advice, unlike },
        };
      },
    };
  }
}
