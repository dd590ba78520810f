import type { Trajectory } from "../../model/trajectory.ts";
import { shareOf } from "../../motif/summary.ts";
import { compileMotif } from "../../motif/declarative/compile.ts";
import type { DeclarativeMotif } from "../../motif/declarative/types.ts";
import { scanRun } from "../../motif/scan_run.ts";
import { StratifiedTest } from "./association.ts";
import { byLength, byTask, logLength } from "./strata.ts";
import type { MinedEvidence, MinedRates } from "./types.ts";

const EXAMPLES = 3;

/** Runs with outcomes, set up for comparing those that show a pattern with those that do not. */
export class Sample {
  readonly byLength: StratifiedTest;
  /** Absent where no task was run twice. */
  readonly byTask?: StratifiedTest;
  #runs: Trajectory[];
  #failed: boolean[];

  constructor(runs: Trajectory[]) {
    this.#runs = runs;
    this.#failed = runs.map(({ outcome }) => !outcome?.success);
    const [lengths, tasks] = [runs.map(logLength), byTask(runs)];
    this.byLength = new StratifiedTest(byLength(runs), this.#failed, lengths);
    if (tasks.length > 1) this.byTask = new StratifiedTest(tasks, this.#failed, lengths);
  }

  /** Where a motif fires. `members` are the positions of the runs that it hits. */
  measure(declared: DeclarativeMotif): MinedRates & Pick<MinedEvidence, "examples"> & { members: number[] } {
    const motifs = [compileMotif(declared)];
    const firstHits = this.#runs.map((run) => scanRun(run, motifs).hits.at(0));
    const members = [...firstHits.keys()].filter((at) => firstHits[at]);
    const share = (failed: boolean) => {
      const runs = members.filter((at) => this.#failed[at] === failed).length;
      const of = this.#failed.filter((each) => each === failed).length;
      return shareOf(runs, of);
    };
    const examples = firstHits.flatMap((hit, at) => hit && this.#failed[at] ? hit : []).slice(0, EXAMPLES)
      .map(({ motif: _motif, severity: _severity, ...example }) => example);
    return { members, failed: share(true), succeeded: share(false), examples };
  }
}
