import { clearTimeout, setTimeout } from "node:timers";

const LONGEST_WAIT_MS = 10;

/** Work that would hold up an agent's next request if done at once. It waits until the upstream has that request. */
export class Chores {
  #waiting: (() => void)[] = [];
  #timer?: ReturnType<typeof setTimeout>;

  add(chore: () => void): void {
    this.#waiting.push(chore);
    this.#timer ??= setTimeout(() => this.run(), LONGEST_WAIT_MS);
  }

  run(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    for (const chore of this.#waiting.splice(0)) chore();
  }
}
