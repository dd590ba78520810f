import { setTimeout as delay } from "node:timers/promises";

/** How long a page waits for slow work before it makes do with what there is. */
const PATIENCE_MS = 200;

interface Slot<Value> {
  done?: { version: string; answer: Promise<Value> };
  work?: { version: string; answer: Promise<Value>; ended: Promise<unknown> };
  /** Set while some page has gone without the newest answer. */
  isOwed?: boolean;
}

/** Keeps the last few answers, and works one out again only if its version has changed. */
export class Answers<Value> {
  readonly #slots = new Map<string, Slot<Value>>();

  /** `onLate` is told when an answer arrives that a page has gone without. */
  constructor(private readonly most: number, private readonly onLate: () => void = () => {}) {}

  fresh(name: string, version: string, work: () => Promise<Value>): Promise<Value> {
    const slot = this.#slot(name);
    const known = [slot.done, slot.work].find((each) => each?.version === version);
    return (known ?? this.#begin(slot, version, work)).answer;
  }

  /** The fresh answer if it comes soon, else the one before, if any. Runs that keep changing never pile up work. */
  async soon(name: string, version: string, work: () => Promise<Value>) {
    const slot = this.#slot(name);
    if (slot.done?.version !== version && !slot.work) {
      const { ended } = this.#begin(slot, version, work);
      if (!slot.done) await Promise.race([ended, delay(PATIENCE_MS, undefined, { ref: false })]);
    }
    const isFresh = slot.done?.version === version;
    slot.isOwed ||= !isFresh;
    return { value: await slot.done?.answer, isFresh };
  }

  #slot(name: string): Slot<Value> {
    const slot = this.#slots.get(name) ?? {};
    this.#slots.delete(name);
    this.#slots.set(name, slot);
    for (const old of [...this.#slots.keys()].slice(0, -this.most)) this.#slots.delete(old);
    return slot;
  }

  #begin(slot: Slot<Value>, version: string, work: () => Promise<Value>) {
    const answer = work();
    const ended = Promise.allSettled([answer]).then(() => {
      if (slot.work?.answer !== answer) return;
      const { isOwed } = slot;
      Object.assign(slot, { done: { version, answer }, work: undefined, isOwed: false });
      if (isOwed) this.onLate();
    });
    return slot.work = { version, answer, ended };
  }
}
