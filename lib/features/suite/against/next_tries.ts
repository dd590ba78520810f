// Which tries a comparison with a baseline still needs. A task that has never passed comes first, as it may settle
// everything. Whole rounds go on until the test of all tasks together has its verdict. After that, only the tasks
// that may yet be shown to have fallen by themselves are tried again.

import type { Rate } from "../../../stats/fisher.ts";
import { sum } from "../../../stats/mean.ts";
import { informationIn, triangularVerdict } from "../../../stats/triangular.ts";
import { TaskTest } from "../../diff/sets/task_falls.ts";

/** The risk of a false alarm from the test of all tasks together. */
const FALSE_ALARMS = 0.022;
/** One round is too little to clear a task. */
const FIRST_ROUNDS = 2;
/** A task is in doubt while its chance of ending as a regression is at least this. */
const DOUBT = 0.05;

/** A task under a variant. */
export interface Cell {
  /** Its rate in the baseline. Absent for a new task. */
  before?: Rate;
  /** Whether each try so far passed, in order. Undefined for one with no outcome. */
  outcomes: (boolean | undefined)[];
}

export interface TestStanding {
  /** How many tries each cell should have before the next look. If all have as many, the test is over. */
  wanted: number[];
  /** How many whole rounds the test of all tasks has used. */
  rounds: number;
  /** Whether that test found a fall. */
  fell: boolean;
}

function rateIn(outcomes: Cell["outcomes"]): Rate {
  return {
    hits: outcomes.filter(Boolean).length,
    trials: outcomes.filter((each) => each !== undefined).length,
  };
}

/** The chance of each number of passes in `more` tries, going by those so far (beta-binomial, Jeffreys's prior). */
function likelyPasses({ hits, trials }: Rate, more: number): number[] {
  let chances = [1];
  for (let made = 0; made < more; made++) {
    const passing = (passes: number) => (hits + passes + 0.5) / (trials + made + 1);
    chances = Array.from(
      { length: made + 2 },
      (_, passes) =>
        (chances[passes] ?? 0) * (1 - passing(passes)) + (chances[passes - 1] ?? 0) * passing(passes - 1),
    );
  }
  return chances;
}

export class SequentialTest {
  #taskTest: TaskTest;

  /** `repeat` is the most tries of a cell, and `known` the number of cells that the baseline has. */
  constructor(private readonly repeat: number, known: number) {
    this.#taskTest = new TaskTest(known);
  }

  /** It depends on the outcomes alone, so a start that was stopped comes to the same point again. */
  standing(cells: Cell[]): TestStanding {
    const { rounds, verdict } = this.#together(cells);
    const made = cells.map(({ outcomes }) => outcomes.length);
    const standing = (wanted: number[]) => ({ wanted, rounds, fell: verdict === "fell" });
    if (rounds === 0) {
      return standing(made.map((tries) => Math.max(tries, Math.min(FIRST_ROUNDS, this.repeat))));
    }
    const inDoubt = cells.map((cell, at) => made[at] < this.repeat && this.#isInDoubt(cell));
    const mayBeDead = cells.map(({ outcomes }, at) => inDoubt[at] && !outcomes.includes(true));
    if (mayBeDead.includes(true)) {
      return standing(made.map((tries, at) => mayBeDead[at] ? Math.min(this.repeat, 2 * tries) : tries));
    }
    const hasFallen = cells.some(({ before, outcomes }) =>
      before && outcomes.length === this.repeat && this.#taskTest.fell(before, rateIn(outcomes))
    );
    if (hasFallen || verdict === "fell") return standing(made);
    return standing(
      made.map((tries, at) => verdict ? tries + Number(inDoubt[at]) : Math.max(tries, rounds + 1)),
    );
  }

  /** Whether any task could be shown to have fallen by itself, if it failed every try. */
  canSingleOut(cells: Cell[]): boolean {
    return cells.some(({ before }) =>
      before && this.#taskTest.fell(before, { hits: 0, trials: this.repeat })
    );
  }

  #together(cells: Cell[]): { rounds: number; verdict?: "fell" | "held" } {
    const known = cells.flatMap(({ before, outcomes }) => before ? { before, outcomes } : []);
    const most = sum(known.map(({ before }) => informationIn(before.trials, this.repeat)));
    let [earlier, looked] = [0, 0];
    for (let rounds = Math.min(FIRST_ROUNDS, this.repeat);; rounds++) {
      if (cells.some(({ outcomes }) => outcomes.length < rounds)) return { rounds: looked };
      const pairs = known.map(({ before, outcomes }) => ({
        before,
        after: rateIn(outcomes.slice(0, rounds)),
      }));
      const share = sum(pairs.map(({ before, after }) => informationIn(before.trials, after.trials))) / most;
      const verdict = triangularVerdict(pairs, { share, earlier, level: FALSE_ALARMS });
      if (verdict || rounds === this.repeat) return { rounds, verdict: verdict ?? "held" };
      [earlier, looked] = [share, rounds];
    }
  }

  /** A task is judged only on all its tries. To give up on it sooner can lose an alarm, but never raise one. */
  #isInDoubt({ before, outcomes }: Cell): boolean {
    const [now, more] = [rateIn(outcomes), this.repeat - outcomes.length];
    if (!before || now.trials === 0) return false;
    const fellWith = (passes: number) =>
      this.#taskTest.fell(before, { hits: now.hits + passes, trials: now.trials + more });
    if (!fellWith(0)) return false;
    return now.hits === 0 || sum(likelyPasses(now, more).filter((_, passes) => fellWith(passes))) >= DOUBT;
  }
}
