import { digestOf } from "../../../model/digest.ts";
import { stepAt } from "../../../model/steps.ts";
import type { Step, Trajectory } from "../../../model/trajectory.ts";

/**
 * A run in memory. While sub-agents write, their steps arrive between others and the numbers move. A step's place, which
 * is its thread's opening and its position there, stays.
 */
export class OpenRun {
  /** The steps of each thread, by its name in a place. */
  readonly #threads = new Map<string, Step[]>();
  readonly #names: string[] = [];
  readonly #positions: Int32Array;
  #kept?: { name: string; value: unknown };

  constructor(readonly run: Trajectory) {
    this.#positions = new Int32Array(run.steps.length);
    for (const [thread, steps] of Map.groupBy(run.steps, ({ thread }) => thread)) {
      const [{ text, name, start, end }] = steps;
      let opening = thread ? `t${digestOf(`${start ?? end} ${name} ${text}`, 8)}` : "s";
      if (this.#threads.has(opening)) opening += `_${thread}`;
      this.#threads.set(this.#names[thread] = opening, steps);
      for (const [position, { index }] of steps.entries()) this.#positions[index] = position;
    }
  }

  placeOf(index: number): string {
    return `${this.#names[this.run.steps[index]?.thread]}-${this.#positions[index]}`;
  }

  atPlace(place: string): Step | undefined {
    const [thread, position] = place.split("-");
    return this.#threads.get(thread)?.[Number(position)];
  }

  /** The step at a place if that is known, else the one with a number. */
  step(place: string, number: string | undefined): Step | undefined {
    return this.atPlace(place) ?? (number ? stepAt(this.run, Number(number)) : undefined);
  }

  /** Keeps one thing that is slow to draw, until it is asked for under another name. */
  kept<Value>(name: string, work: () => Value): Value {
    if (this.#kept?.name !== name) this.#kept = { name, value: work() };
    return this.#kept.value as Value;
  }
}
