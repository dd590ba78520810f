// What the passing runs of one task have in common.

import type { Conduct } from "../../../motif/contrast/conduct.ts";
import {
  type Expected,
  type Kind,
  preconditionOf,
  rules,
  topicFor,
} from "../../../motif/contrast/differences.ts";

/** Some runs pass by luck, so one in this many may be an exception to what passing runs do. */
const RUNS_PER_EXCEPTION = 12;

/** How many runs have each topic, and each of its values. */
class TopicCounts {
  readonly topics = new Map<string, { runs: number; values: Map<string, number> }>();

  constructor(readonly runs: readonly { conduct: Conduct }[]) {
    for (const { conduct: { facts } } of runs) {
      for (const topic in facts) {
        const seen = this.topics.getOrInsertComputed(topic, () => ({ runs: 0, values: new Map() }));
        seen.runs++;
        for (const [value] of facts[topic]) seen.values.set(value, (seen.values.get(value) ?? 0) + 1);
      }
    }
  }

  /** The runs that a kind applies to, and how many of them have each value. */
  of(kind: Kind): Counts {
    const precondition = preconditionOf(kind);
    return {
      runs: precondition ? this.topics.get(precondition)?.runs ?? 0 : this.runs.length,
      values: this.topics.get(topicFor(kind))?.values ?? new Map(),
    };
  }
}

interface Counts {
  runs: number;
  values: Map<string, number>;
}

/** One kind of difference in one task. */
export class Comparison {
  /** How many of its passing runs differ from the others in this way. */
  deviations = 0;
  #expected: Set<string>[] = [];

  constructor(readonly kind: Kind, readonly passing: Counts, readonly failed: Counts) {}

  /** What a run is held to. One of the passing runs is held to the others alone. */
  expected(isPassing = false): Expected {
    return this.#expected[Number(isPassing)] ??= new Set(this.#valuesFor(isPassing));
  }

  #valuesFor(isPassing: boolean): string[] {
    const [{ runs, values }, { isNew, aspect }] = [this.passing, rules[this.kind.difference]];
    const others = runs - Number(isPassing);
    const exceptions = Math.floor(others / RUNS_PER_EXCEPTION);
    const least = isNew ? runs - others + Math.floor(exceptions / 2) + 1 : others - exceptions;
    const shared = [...values.keys()].filter((value) => values.get(value)! >= least);
    if (aspect !== "figures" && aspect !== "queries") return shared;
    // Of the many things that passing runs happen to say or look up, the one that most failed runs lack is the point.
    const lacking = (value: string) => this.failed.runs - (this.failed.values.get(value) ?? 0);
    const most = Math.max(...shared.map(lacking));
    return shared.filter((value) => lacking(value) === most);
  }
}

export class TaskNorm<Run extends { conduct: Conduct; passed: boolean }> {
  readonly passing: Run[];
  #tallies: [passing: TopicCounts, failed: TopicCounts];
  #comparisons = new Map<Kind, Comparison | undefined>();
  #ofLacks: Set<Comparison>;

  constructor(runs: readonly Run[], private readonly kindsAbout: (topic: string) => Kind[]) {
    this.passing = runs.filter(({ passed }) => passed);
    this.#tallies = [new TopicCounts(this.passing), new TopicCounts(runs.filter(({ passed }) => !passed))];
    this.#ofLacks = new Set(
      this.#tallies[0].topics.keys().flatMap(kindsAbout)
        .filter((kind) => !rules[kind.difference].isNew).map((kind) => this.comparisonOf(kind))
        .filter((comparison) => comparison !== undefined)
        .filter((comparison) => !comparison.expected(true).keys().next().done),
    );
  }

  /** Undefined if no passing run makes the call that the kind is about. */
  comparisonOf(kind: Kind): Comparison | undefined {
    return this.#comparisons.getOrInsertComputed(kind, () => {
      const [passing, failed] = this.#tallies.map((tally) => tally.of(kind));
      return passing.runs ? new Comparison(kind, passing, failed) : undefined;
    });
  }

  /** Those that could find something in this run. */
  comparisonsFor({ conduct }: Run): Comparison[] {
    const comparisons = [...this.#ofLacks];
    for (const topic in conduct.facts) {
      for (const kind of this.kindsAbout(topic)) {
        const comparison = rules[kind.difference].isNew && this.comparisonOf(kind);
        if (comparison) comparisons.push(comparison);
      }
    }
    return comparisons;
  }

  /** Those that any run has been put to. */
  comparisons(): Comparison[] {
    return [...this.#comparisons.values()].filter((comparison): comparison is Comparison =>
      comparison !== undefined &&
      (rules[comparison.kind.difference].isNew !== undefined || this.#ofLacks.has(comparison))
    );
  }
}
