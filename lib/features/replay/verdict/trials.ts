// Runs contests to their end. What a unit is, and what makes its outcome good, is up to the caller.

import { type Random, shuffled } from "../../../stats/random.ts";
import type { Contest } from "./contest.ts";
import type { ExtraDraw } from "./extra_pairs.ts";
import type { Outcome } from "./pair_counts.ts";
import { ARMS_PER_ROUND, type Race } from "./race.ts";
import type { Recurrence } from "./recurrence.ts";

/** An arm is given up after this many failures in a row: fewer if it has never worked. */
const MOST_FAILURES = { atFirst: 8, later: 20 };

export interface Trials<Unit, Arm> {
  /** The units to try, by the run that they come from. */
  runs: Unit[][];
  contests: ReadonlyMap<Arm, Contest>;
  /** Whether an arm can be tried on a unit. */
  applies(unit: Unit, arm: Arm): boolean;
  /** One fresh outcome of an arm, or with none, of the control. */
  sample(unit: Unit, arm?: Arm): Promise<Outcome>;
  /** Ends a contest sooner than its own standing would. */
  isOver?(contest: Contest): boolean;
  /** Is waited for when an arm wins, before more is spent on the others. */
  onWin?(arm: Arm): Promise<void>;
  /** Ends all contests at once. */
  isSettled?(): boolean;
  /** Hears of each pair that was counted. */
  onPair?(arm: Arm, pair: Pair<Unit>): void;
  /** Picks the arms of each round. Without it, all that are open are sampled. */
  race?: Race<Arm>;
  /** Picks the unit of every other round, where the control is seldom bad. */
  recurrence?: Recurrence<Unit>;
  /** About how many samples to have under way at once. */
  concurrency: number;
  random: Random;
}

interface Draw<Unit> {
  run: number;
  unit: Unit;
  /** Set if the unit was picked because the control was bad there, and not evenly. */
  isExtra?: boolean;
}

export interface Pair<Unit> extends Draw<Unit> {
  control: Outcome;
  candidate: Outcome;
}

interface Round<Unit, Arm> {
  draw: Draw<Unit>;
  outcomes: Map<Arm | undefined, Outcome>;
  errors: unknown[];
}

/** Units without end: each run has its turn, in a fresh random order, before any has another. */
export function* draws<Unit>(runs: Unit[][], random: Random): Generator<Draw<Unit>> {
  const left = runs.map((): Unit[] => []);
  while (runs.some((units) => units.length)) {
    for (const run of shuffled([...runs.keys()], random)) {
      if (!left[run].length) left[run] = shuffled(runs[run], random);
      yield* left[run].splice(-1).map((unit) => ({ run, unit }));
    }
  }
}

export function extraOf<Unit>({ run, unit, isExtra }: Draw<Unit>, runs: Unit[][]): ExtraDraw | undefined {
  return isExtra ? { unit, share: 1 / (runs.length * runs[run].length) } : undefined;
}

/** The control and each arm on one unit, launched in random order. It waits for all of them, and never rejects. */
async function playRound<Unit, Arm>(trials: Trials<Unit, Arm>, draw: Draw<Unit>, arms: Arm[]) {
  const round: Round<Unit, Arm> = { draw, outcomes: new Map(), errors: [] };
  await Promise.all(
    shuffled([undefined, ...arms], trials.random).map((arm) =>
      trials.sample(draw.unit, arm).then(
        (outcome) => round.outcomes.set(arm, outcome),
        (error) => round.errors.push(error),
      )
    ),
  );
  return round;
}

/**
 * Samples until every contest is over, or its samples keep failing. If a sample rejects, as at a cap, the
 * rounds under way are still counted, and then this rejects too.
 */
export async function runTrials<Unit, Arm>(trials: Trials<Unit, Arm>): Promise<void> {
  const { contests, concurrency, race, recurrence } = trials;
  const failures = new Map<Arm, number>();
  const isOpen = ([arm, contest]: [Arm, Contest]) =>
    contest.standing === "open" && !trials.isSettled?.() && !trials.isOver?.(contest) &&
    (failures.get(arm) ?? 0) < (contest.pairs ? MOST_FAILURES.later : MOST_FAILURES.atFirst) &&
    trials.runs.some((units) => units.some((unit) => trials.applies(unit, arm)));
  const underWay: Promise<Round<Unit, Arm>>[] = [];
  const errors: unknown[] = [];
  const units = draws(trials.runs, trials.random);

  let wasExtra = false;

  const nextDraw = (open: [Arm, Contest][]): Draw<Unit> => {
    const isWanted = !wasExtra && open.some(([, contest]) => contest.takesExtras);
    const unit = isWanted ? recurrence?.draw(trials.random) : undefined;
    wasExtra = unit !== undefined;
    if (unit === undefined) return units.next().value;
    return { run: trials.runs.findIndex((units) => units.includes(unit)), unit, isExtra: true };
  };

  const launch = () => {
    const open = [...contests].filter(isOpen);
    // A round that an earlier one might make needless waits for it.
    const hasRoom = () =>
      underWay.length * (race ? ARMS_PER_ROUND + 1 : open.length + 1) < concurrency &&
      open.some(([, contest]) => !contest.couldEndWithin(underWay.length));
    while (!errors.length && hasRoom()) {
      const draw = nextDraw(open);
      const arms = open
        .filter(([arm, { takesExtras }]) => (takesExtras || !draw.isExtra) && trials.applies(draw.unit, arm))
        .map(([arm]) => arm);
      if (arms.length) underWay.push(playRound(trials, draw, race?.pick(arms) ?? arms));
    }
  };

  for (launch(); underWay.length; launch()) {
    const { draw, outcomes, errors: thrown } = await underWay.shift()!;
    errors.push(...thrown);
    if (!outcomes.has(undefined)) continue;
    const control = outcomes.get(undefined);
    recurrence?.add(draw.unit, control, draw.isExtra ?? false);
    for (const [arm, contest] of contests) {
      const candidate = outcomes.get(arm);
      if (!outcomes.has(arm) || !isOpen([arm, contest])) continue;
      const isPair = control !== undefined && candidate !== undefined;
      failures.set(arm, isPair ? 0 : (failures.get(arm) ?? 0) + 1);
      contest.add(draw.run, control, candidate, extraOf(draw, trials.runs));
      race?.add(arm, candidate);
      trials.onPair?.(arm, { ...draw, control, candidate });
      if (contest.standing === "improved") await trials.onWin?.(arm).catch((error) => errors.push(error));
    }
  }
  if (errors.length) throw errors[0];
}
