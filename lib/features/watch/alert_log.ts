// The latest alerts, kept on the disk for `listAlerts`, and for a webhook that has yet to get them.

import type { RunIndex, Shelf } from "../../store/run_index.ts";
import type { Alert } from "./types.ts";

/** Hits and incidents are counted apart, so that many hits push out no incident. */
const KEPT = 500;

interface Entry {
  alert: Alert;
  number: number;
  isUnsent?: boolean;
}

const sortOf = ({ state }: Alert) => state === "hit" ? "hit" : "incident";

export class AlertLog {
  readonly #shelf: Shelf<Entry>;
  readonly #next = { hit: 0, incident: 0 };

  constructor(index: RunIndex) {
    this.#shelf = index.shelf("alerts");
    for (const { alert, number } of this.#entries()) this.#next[sortOf(alert)] = number + 1;
  }

  /** The oldest first. */
  get alerts(): Alert[] {
    return this.#entries().map(({ alert }) => alert).sort((a, b) => a.time - b.time);
  }

  /** Gives the function to call once the webhook is done with it. */
  add(alert: Alert, awaitsWebhook: boolean): () => void {
    const entry = { alert, number: this.#next[sortOf(alert)]++ };
    const isUnsent = awaitsWebhook && alert.state !== "hit";
    this.#set({ ...entry, isUnsent });
    return () => isUnsent && this.#set(entry);
  }

  /** The incidents that an earlier start could not post, each with its function as `add` gives it. */
  unsent(): [Alert, () => void][] {
    return this.#entries().filter(({ isUnsent }) => isUnsent)
      .map(({ alert, number }) => [alert, () => this.#set({ alert, number })]);
  }

  #entries(): Entry[] {
    return this.#shelf.values().sort((a, b) => a.number - b.number);
  }

  #set(entry: Entry): void {
    const sort = sortOf(entry.alert);
    if (this.#next[sort] - entry.number <= KEPT) this.#shelf.set(`${sort} ${entry.number % KEPT}`, entry);
  }
}
