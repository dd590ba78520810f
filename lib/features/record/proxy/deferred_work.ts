import { clearTimeout, setTimeout } from "node:timers";

const LONGEST_WAIT_MS = 10;

/** Puts off writing a reply until the agent's next request has gone upstream, so that recording does not slow the agent. */
export class DeferredWork {
  #waiting: (() => void)[] = [];
  #timer?: ReturnType<typeof setTimeout>;

  add(work: () => void): void {
    this.#waiting.push(work);
    this.#timer ??= setTimeout(() => this.run(), LONGEST_WAIT_MS);
  }

  run(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    for (const work of this.#waiting.splice(0)) work();
  }
}
