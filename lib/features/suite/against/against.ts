// Runs a suite against a baseline, and compares the two.

import { HindcastError } from "../../../model/error.ts";
import { count } from "../../../model/text.ts";
import { inCall } from "../../../store/project.ts";
import { pastOf, withCauses } from "../../diff/causes.ts";
import { diffSets } from "../../diff/diff_sides.ts";
import { labelled } from "../../diff/profile.ts";
import { sharedTasks } from "../../diff/sets/pairing.ts";
import { rateOf, TOO_FEW_FOR_ONE_TASK } from "../../diff/sets/task_falls.ts";
import type { Side } from "../../diff/side.ts";
import { readSides } from "../../diff/sides.ts";
import type { SetDiff } from "../../diff/types.ts";
import type { SuiteOptions } from "../options.ts";
import type { SuiteResult } from "../result.ts";
import type { TryOrder } from "../run/run_try.ts";
import type { Schedule } from "../run/schedule.ts";
import { type Cell, SequentialTest, type TestStanding } from "./next_tries.ts";

type Place = Omit<TryOrder, "number">;

const NO_COUNTS = { steps: 0, models: [], hits: {}, choices: {}, confidence: {} };

async function lastSideOf(
  sources: NonNullable<SuiteOptions["against"]>[],
  options: SuiteOptions,
): Promise<Side> {
  const { cwd, approveAddress } = options;
  const { sides } = await readSides(sources, inCall({ cwd, approveAddress }, options));
  return sides.at(-1)!;
}

export class BaselineComparison {
  #standing?: TestStanding;
  #test?: SequentialTest;

  private constructor(
    readonly old: Side,
    private readonly cells: (Place & Cell)[],
    private readonly options: SuiteOptions,
  ) {}

  /** A baseline that could decide nothing is an error here, before any try is paid for. */
  static async open(places: Place[], options: SuiteOptions): Promise<BaselineComparison> {
    const old = await lastSideOf([options.against!], options);
    const planned = places.map(({ task, variant }) => ({
      profile: labelled(NO_COUNTS, { taskId: task.id, metadata: { variant: variant.name } }),
      examples: [],
    }));
    const groups = sharedTasks(old.runs.filter(({ profile }) => profile.success !== undefined), planned);
    // Where the baseline is a folder of runs, the new ones may be saved among them.
    await pastOf(old);
    if (groups.length === 0) {
      throw new HindcastError("The baseline has no outcome for any task of this suite.");
    }
    if (groups.some(({ after }) => after.length > 1)) {
      throw new HindcastError(
        "The baseline has none of this suite's variants. Save it again, or name one with --variant.",
      );
    }
    const rates = new Map(groups.map(({ before, after: [run] }) => [run, rateOf(before)]));
    const cells = places.map((place, at) => ({ ...place, before: rates.get(planned[at]), outcomes: [] }));
    return new BaselineComparison(old, cells, options);
  }

  /** How many rounds every task has had, where a sequential test gave some tasks more. */
  get wholeRounds(): number | undefined {
    return this.#standing?.rounds || undefined;
  }

  /** Makes tries until the sequential test needs no more. */
  async run(schedule: Schedule, repeat: number): Promise<void> {
    const { cells } = this;
    const test = this.#test = new SequentialTest(repeat, cells.filter(({ before }) => before).length);
    while (!schedule.stopped) {
      const { wanted } = this.#standing = test.standing(cells);
      const next = cells.flatMap((cell, at) =>
        Array.from(
          { length: wanted[at] - cell.outcomes.length },
          (_, more) => ({ cell, number: cell.outcomes.length + more + 1 }),
        )
      ).sort((a, b) => a.number - b.number);
      if (next.length === 0) return;
      const orders = next.map(({ cell: { task, variant }, number }) => ({ task, variant, number }));
      await schedule.run(orders);
      next.forEach(({ cell }, at) => cell.outcomes.push(schedule.tryOf(orders[at])?.outcome?.success));
    }
  }

  async diff(result: SuiteResult, repeat: number): Promise<SetDiff> {
    return await withCauses(await this.#compare(result, repeat), this.old, result.causes);
  }

  async #compare(result: SuiteResult, repeat: number): Promise<SetDiff> {
    const { against, budget = {} } = this.options;
    // The version of a baseline decides how the new runs are counted.
    const isBaseline = this.old.runs[0].id === undefined;
    const now = await lastSideOf(isBaseline ? [against!, result.runs] : [result.runs], this.options);
    if (!this.#standing) return diffSets(this.old, now, budget);
    const { rounds, fell } = this.#standing;
    const further = result.tries.filter(({ number }) => number > rounds && rounds > 0);
    const extra = new Set(further.flatMap(({ runs }) => runs.map(({ key }) => key)));
    const diff = diffSets(this.old, now, budget, { fell, isExtra: ({ key }) => extra.has(key!) });
    const more = further.length
      ? `, and ${count(further.length, "more try", "more tries")} of tasks in doubt`
      : "";
    const notes = [
      !result.stopped && rounds < repeat &&
      `A sequential test of success ended after ${rounds} of ${repeat} rounds${more}. ` +
        "Totals and other measures are those of the whole rounds; --no-early-stop makes every try.",
      diff.tasks > 1 && !this.#test!.canSingleOut(this.cells) && TOO_FEW_FOR_ONE_TASK,
    ];
    return { ...diff, notes: [...notes.filter((note) => note !== false), ...diff.notes] };
  }
}
