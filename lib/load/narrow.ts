import { HindcastError } from "../model/error.ts";
import { count } from "../model/text.ts";
import type { StepRange, Trajectory } from "../model/trajectory.ts";

export interface Narrowing {
  turn?: number;
  from?: number;
  to?: number;
}

/** A turn runs from something that the user asked in the main thread up to the next. */
export function turnsOf({ steps }: Trajectory): StepRange[] {
  const starts: number[] = [];
  let answered = true;
  for (const { index, role, thread, injected } of steps) {
    if (thread !== 0) continue;
    if (role === "assistant") answered = true;
    if (role !== "user" || injected || !answered) continue;
    starts.push(starts.length ? index : 0);
    answered = false;
  }
  return starts.map((first, turn) => ({ first, last: (starts[turn + 1] ?? steps.length) - 1 }));
}

/** The run with its focus set. It throws if no step is left. */
export function narrow(run: Trajectory, narrowing: Narrowing): Trajectory {
  if ((narrowing.turn ?? narrowing.from ?? narrowing.to) === undefined) return run;
  const { turn, from = 0, to = Infinity } = narrowing;
  let range = run.focus ?? { first: 0, last: run.steps.length - 1 };
  if (turn !== undefined) {
    const turns = turnsOf(run);
    range = turns[turn - 1];
    if (!range) {
      throw new HindcastError(`Run ${run.id} has no turn ${turn}: it has ${count(turns.length, "turn")}.`);
    }
  }
  const focus = { first: Math.max(range.first, from), last: Math.min(range.last, to) };
  if (focus.first <= focus.last) return { ...run, focus };
  const asked = to === Infinity ? `from ${from} on` : `from ${from} to ${to}`;
  const where = turn === undefined ? "its steps are" : `turn ${turn} is steps`;
  throw new HindcastError(`Run ${run.id} has no step ${asked}: ${where} ${range.first} to ${range.last}.`);
}
