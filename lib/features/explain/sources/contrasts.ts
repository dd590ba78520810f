// Causes from the contrast of each failed run with the passing runs of its task.

import { escapePattern } from "../../../model/text.ts";
import { differences, type Kind } from "../../../motif/contrast/differences.ts";
import { wordsFor } from "../../../motif/contrast/wording.ts";
import type { Contrast, Difference } from "../../../motif/declarative/types.ts";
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
const MOST_TOOLS_NAMED = 3;
const FROM_LOOKUPS = new Set<Difference>(["wrong-argument", "wrong-figure"]);
/** With fewer passing runs, what they share may be chance, and the task cannot be seen to fall by itself. */
const LEAST_FOR_A_NORM = 3;

type CauseWords = ReturnType<Candidate["describe"]>;

export interface ContrastCandidate extends Candidate {
  /** They all have one difference. */
  kinds: Kind[];
  /** The tasks in which each kind is looked for. */
  comparisons: Set<Comparison>;
}

function wordsOf(kinds: Kind[], isRest: boolean): { name: string; description: string; advice: string } {
  const [{ difference, argument }] = kinds;
  const tools = [...new Set(kinds.flatMap(({ tool }) => tool ?? []))].sort();
  const areNamed = tools.length <= MOST_TOOLS_NAMED;
  const { name, passing, advice } = wordsFor(
    { difference, argument: kinds.length === 1 ? argument?.split(".").at(-1) : undefined },
    areNamed ? tools : [],
  );
  const description = `Passing runs of the same task ${passing}.`;
  if (kinds.length === 1 || (areNamed && !argument)) return { name, description, advice };
  const parts = kinds.map(({ tool, argument }) => `\`${[tool, argument].filter(Boolean).join(".")}\``);
  return {
    name: isRest ? `${name} (other cases)` : name,
    description: `${description} It covers ${parts.join(", ")}.`,
    advice,
  };
}

export function describeContrasts(unlike: Contrast[], isRest = false): CauseWords {
  const words = wordsOf(unlike, isRest);
  const { name, advice } = words;
  return { ...words, motif: { name: nameFrom(name), description: name, severity: "error", advice, unlike } };
}

interface Skipped {
  tool: string;
  byAll: boolean;
}

/** A wrong value is the surer sign, but a skipped look-up is what to mend. So a replay that makes it is right. */
function withSkipped(words: CauseWords, skipped: Skipped[], kinds: Kind[]): CauseWords {
  if (skipped.length === 0 || kinds[0].difference === "skipped-lookup") return words;
  const motif = {
    ...words.motif,
    expect: { tool: skipped.map(({ tool }) => escapePattern(tool)).join("|") },
  };
  const tool = FROM_LOOKUPS.has(kinds[0].difference) && skipped.find(({ byAll }) => byAll)?.tool;
  if (!tool) return { ...words, motif };
  const { advice } = wordsFor({ difference: "skipped-lookup", tool });
  return {
    name: `${words.name}, having skipped \`${tool}\``,
    description: `${words.description} They all call \`${tool}\` first, and these runs do not.`,
    advice,
    motif: { ...motif, advice },
  };
}

/** Passing runs vary more in what they look up and say than in what they do. */
function mostNoiseOf({ difference }: Kind): number {
  return /lookup|figure|question/.test(difference) ? STEADY_NOISE : LEAD_NOISE;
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
      const most = mostNoiseOf(kind);
      const steady = found.values().filter(({ noise }) => noise <= most).map(({ comparison }) => comparison);
      return this.#candidateOf([kind], new Set(steady));
    });
  }

  /** All that the passing runs of a task steadily do, whether or not any run has yet done otherwise. */
  steady(): Contrast[] {
    return this.#norms.kinds().flatMap((kind) => {
      const steady = this.#norms.comparisonsOf(kind).filter((comparison) =>
        comparison.passing.runs >= LEAST_FOR_A_NORM && this.#norms.noiseOf(comparison) <= mostNoiseOf(kind)
      );
      return steady.length ? this.#norms.contrastFor(kind, new Set(steady)) : [];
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
        const described = describeContrasts(
          kinds.map((kind) => this.#norms.contrastFor(kind, comparisons)),
          isRest,
        );
        return withSkipped(described, this.#skippedBy(firsts), kinds);
      },
    };
  }

  /** The look-ups that passing runs steadily make, and that some of these failed runs skipped. */
  #skippedBy(firsts: Map<Observed, Finding>): Skipped[] {
    const failed = [...firsts.keys()].filter(({ passed }) => !passed);
    return [...this.#findings].flatMap(([{ difference, tool }, found]) => {
      if (difference !== "skipped-lookup") return [];
      const { length } = failed.filter((run) => (found.get(run)?.noise ?? 1) <= STEADY_NOISE);
      return length ? { tool: tool!, byAll: length > 1 && length === failed.length } : [];
    });
  }
}
