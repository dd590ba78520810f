// Learns what the passing runs of each task do, and how far each kind of difference from that can be trusted.

import { type Conduct, partsOf } from "../../../motif/contrast/conduct.ts";
import {
  type Deviation,
  deviationOf,
  differences,
  type Kind,
  rules,
} from "../../../motif/contrast/differences.ts";
import type { Contrast } from "../../../motif/declarative/types.ts";
import { sum } from "../../../stats/mean.ts";
import { bySameTask } from "./same_task.ts";
import { type Comparison, TaskNorm } from "./task_norm.ts";

/** A comparison is not used where a passing run would fail it more often than this. */
const MOST_NOISE = 0.45;
/** How many tasks' worth of evidence the kind's record in all tasks is. */
const KIND_WEIGHT = 4;
/** What is assumed of a kind that no two passing runs have been compared in. */
const PRIOR_VARIETY = { value: 0.1, prose: 2 };
const PROSE = /^(?:[^\s,]+ ){3}/;

export interface ContrastedRun {
  /** The digests of its task, as `taskDigests` gives them. The first one groups the runs. */
  tasks: string[];
  passed: boolean;
  conduct: Conduct;
}

export interface Finding extends Deviation {
  kind: Kind;
  comparison: Comparison;
  /** The chance that a passing run differs in the same way. */
  noise: number;
}

/** How many passing runs of a task differ from the others, for each unit of variety. */
function exposureOf(runs: number): number {
  return runs > 1 ? runs / (runs - 1) : 0;
}

export class Norms<Run extends ContrastedRun> {
  #kinds = new Map<string, Kind[]>();
  #tasks = new Map<string, TaskNorm<Run>>();
  #normOf = new Map<Run, TaskNorm<Run>>();
  /** The kinds about an argument that holds whole phrases. */
  #prose = new Set<Kind>();
  #records = new Map<Kind, { runs: number; exposure: number; deviations: number }>();
  /** What each passing run does that the other passing runs of its task do not. */
  #ownFindings = new Map<Run, [Comparison, Deviation][]>();
  #byText: Map<string | undefined, Run[]>;

  constructor(runs: readonly Run[]) {
    this.#byText = Map.groupBy(runs, (run) => run.tasks.at(-1));
    for (const [task, own] of bySameTask(runs)) {
      if (!own.some(({ passed }) => passed)) continue;
      const norm = new TaskNorm(own, (topic) => this.#kindsAbout(topic));
      this.#tasks.set(task, norm);
      for (const run of own) this.#normOf.set(run, norm);
      for (const [topic, [[, , shown = ""]]] of Object.entries(norm.passing[0].conduct.facts)) {
        for (const kind of this.#kindsAbout(topic)) {
          if (kind.argument && PROSE.test(shown)) this.#prose.add(kind);
        }
      }
    }
    const repeated = [...this.#tasks.values()].filter(({ passing }) => passing.length > 1);
    for (const norm of repeated) {
      for (const run of norm.passing) {
        const found = this.#deviations(run, norm);
        this.#ownFindings.set(run, found);
        for (const [comparison] of found) comparison.deviations++;
      }
      for (const { kind, passing, deviations } of norm.comparisons()) {
        const record = this.#records.getOrInsert(kind, { runs: 0, exposure: 0, deviations: 0 });
        record.exposure += exposureOf(passing.runs);
        record.runs += passing.runs > 1 ? passing.runs : 0;
        record.deviations += deviations;
      }
    }
    // A run of any task could make an extra call, and not only one of a task in which some did.
    const sizes = repeated.map(({ passing }) => passing.length);
    const all = { runs: sum(sizes), exposure: sum(sizes.map(exposureOf)) };
    for (const [{ difference }, record] of this.#records) {
      if (difference === "extra-call") Object.assign(record, all);
    }
  }

  /** The passing runs of a run's task. */
  passingOf(run: Run): readonly Run[] {
    return this.#normOf.get(run)?.passing ?? [];
  }

  /** How a run differs from the other passing runs of its task. Every run is judged without its own evidence. */
  findingsOf(run: Run): Finding[] {
    const norm = this.#normOf.get(run);
    const found = run.passed ? this.#ownFindings.get(run) : norm && this.#deviations(run, norm);
    return (found ?? []).map(([comparison, deviation]) => (
      { kind: comparison.kind, comparison, noise: this.noiseOf(comparison, run.passed), ...deviation }
    )).filter(({ noise }) => noise <= MOST_NOISE);
  }

  /** Every kind that the runs so far have given occasion for. */
  kinds(): Kind[] {
    return [...this.#kinds.values()].flat();
  }

  /** The kind's comparison in each task where passing runs are steady enough. */
  comparisonsOf(kind: Kind): Comparison[] {
    return [...this.#tasks.values()].flatMap((norm) => norm.comparisonOf(kind) ?? []).filter((comparison) =>
      this.noiseOf(comparison) <= MOST_NOISE &&
      (rules[kind.difference].isNew || !comparison.expected().keys().next().done)
    );
  }

  /** The kind with all that a motif needs to find it in other runs, in the tasks of these comparisons. */
  contrastFor(kind: Kind, comparisons: ReadonlySet<Comparison>): Contrast {
    const tasks: Contrast["tasks"] = {};
    for (const [task, norm] of this.#tasks) {
      const comparison = norm.comparisonOf(kind);
      if (!comparison || !comparisons.has(comparison)) continue;
      const expected = [...comparison.expected().keys()].sort();
      tasks[task] = expected;
      // A run with no id is known by its text, if that belongs to this task alone.
      const text = norm.passing[0].tasks.at(-1)!;
      const isOwn = norm.passing.every((run) => run.tasks.at(-1) === text) &&
        this.#byText.get(text)!.every((run) => run.tasks[0] === task);
      if (isOwn) tasks[text] = expected;
    }
    return { ...kind, tasks };
  }

  /**
   * The chance that a passing run differs in this way, which tells an amount from a free-text note. After n runs, the
   * next does something new with the chance v / (n + v), as in the Chinese restaurant process. The variety v comes
   * from how many of them differ from the rest, in this task and in all.
   */
  noiseOf({ kind, passing, deviations }: Comparison, isOwnDeviation = false): number {
    const others = passing.runs - Number(isOwnDeviation);
    // One of two runs takes the other's deviation with it, as that had no other run to differ from.
    const left = others > 1 ? deviations - Number(isOwnDeviation) : 0;
    const record = this.#records.get(kind) ?? { runs: 0, exposure: 0, deviations: 0 };
    const exposure = record.exposure - exposureOf(passing.runs) + exposureOf(others);
    const differing = record.deviations - deviations + left;
    const alike = 1 -
      differing / (record.runs - passing.runs + (others > 1 ? others : Number(passing.runs === 1)) + 1);
    const ofKind = (differing + PRIOR_VARIETY[this.#prose.has(kind) ? "prose" : "value"]) /
      ((exposure + 1) * alike);
    const variety = (left + ofKind * KIND_WEIGHT) / (exposureOf(others) + KIND_WEIGHT);
    return variety / (others + variety);
  }

  #deviations(run: Run, norm: TaskNorm<Run>): [Comparison, Deviation][] {
    return norm.comparisonsFor(run).flatMap((comparison): [Comparison, Deviation][] => {
      if (comparison.passing.runs - Number(run.passed) < 1) return [];
      const deviation = deviationOf(run.conduct, comparison.kind, comparison.expected(run.passed));
      return deviation ? [[comparison, deviation]] : [];
    });
  }

  /** One object for each kind, so that kinds can be told by identity. */
  #kindsAbout(topic: string): Kind[] {
    return this.#kinds.getOrInsertComputed(topic, () => {
      const [aspect, tool, argument] = partsOf(topic);
      return differences.filter((difference) => rules[difference].aspect === aspect)
        .map((difference) => ({ difference, ...tool && { tool }, ...argument && { argument } }));
    });
  }
}
