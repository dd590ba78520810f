// Where a rare mistake comes back, so that extra rounds can go there.

import { sum } from "../../../stats/mean.ts";
import type { Random } from "../../../stats/random.ts";
import type { Outcome } from "./pair_counts.ts";

/** Extra rounds start only after this many even ones, and only while the control is bad less often than this. */
const [LEAST_EVEN_ROUNDS, RARE] = [20, 0.25];

export class Recurrence<Unit> {
  #units = new Map<Unit, { samples: number; bad: number }>();
  #even = { samples: 0, bad: 0 };

  add(unit: Unit, control: Outcome, isExtra: boolean): void {
    if (control === undefined) return;
    for (
      const counts of [this.#units.getOrInsert(unit, { samples: 0, bad: 0 }), ...isExtra ? [] : [this.#even]]
    ) {
      counts.samples++;
      if (!control) counts.bad++;
    }
  }

  /** A unit, drawn by how often the control was bad there; nothing if even draws serve as well. */
  draw(random: Random): Unit | undefined {
    const { samples, bad } = this.#even;
    if (samples < LEAST_EVEN_ROUNDS || bad >= RARE * samples || this.#units.size < 2) return undefined;
    // A step where it came back once in a few tries is no better than the rest.
    const weights = [...this.#units.values()].map(({ samples, bad }) => bad / (samples + 1))
      .map((rate) => rate < RARE ? 0 : rate);
    let left = random() * sum(weights);
    return [...this.#units.keys()].find((_, at) => (left -= weights[at]) < 0);
  }
}
