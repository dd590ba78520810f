// A deployment often restarts the watch with the agent. To say what changed, it needs the runs from before that.

import type { RunIndex, Shelf } from "../../store/run_index.ts";
import { NEARBY_RUNS, type SeenRun } from "../trends/context.ts";

export class EarlierRuns {
  /** The last runs before this start, the oldest first. */
  readonly runs: SeenRun[];
  readonly #shelf: Shelf<SeenRun & { number: number }>;
  #unsaved: SeenRun[] = [];
  #next: number;

  constructor(index: RunIndex) {
    this.#shelf = index.shelf("earlier");
    const saved = this.#shelf.values().sort((a, b) => a.number - b.number);
    this.runs = saved;
    this.#next = (saved.at(-1)?.number ?? -1) + 1;
  }

  /** Keeps a run for the next start. */
  add({ run, facts: { setup } }: SeenRun): void {
    if (this.#unsaved.push({ run, facts: { setup } }) > NEARBY_RUNS) this.#unsaved.shift();
  }

  save(): void {
    for (const seen of this.#unsaved.splice(0)) {
      this.#shelf.set(String(this.#next % NEARBY_RUNS), { ...seen, number: this.#next++ });
    }
  }
}
