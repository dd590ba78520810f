import { existsSync } from "node:fs";
import { mayRead } from "../../../store/places.ts";

/** The system allows a user only so many. */
const MOST_FOLDERS = 500;
/** The rest after a look, in milliseconds at least and as a multiple of the time that the look took. */
const REST = { afterEvent: [50, 3], otherwise: [2000, 50] };

/**
 * Says when it is time to look at the files again: soon after the system reports a change, and now and then for what it
 * does not report, such as a recorder that was killed or a write to a network disk.
 */
export class ChangeWatcher implements Disposable {
  #watcher?: Deno.FsWatcher;
  #watched = "";
  #timer?: ReturnType<typeof setTimeout>;
  #last = { ended: 0, took: 0 };
  #hasEvent = false;
  #isLooking = false;
  #isClosed = false;

  constructor(private readonly onDue: () => void) {}

  /** Whether something may have changed since the last look began. */
  get isDue(): boolean {
    return this.#hasEvent || this.#timeLeft() <= 0;
  }

  /** `look` gives the folders to watch from now on, the likeliest to change first. */
  async during(look: () => Promise<string[]>): Promise<void> {
    const start = performance.now();
    clearTimeout(this.#timer);
    [this.#hasEvent, this.#isLooking] = [false, true];
    this.#watch(await look());
    this.#last = { ended: performance.now(), took: performance.now() - start };
    this.#isLooking = false;
    this.#plan();
  }

  [Symbol.dispose](): void {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    this.#watch([]);
  }

  #timeLeft(): number {
    const [least, factor] = this.#hasEvent ? REST.afterEvent : REST.otherwise;
    return this.#last.ended + Math.max(least, factor * this.#last.took) - performance.now();
  }

  #plan(): void {
    clearTimeout(this.#timer);
    if (!this.#isLooking && !this.#isClosed) {
      this.#timer = setTimeout(this.onDue, Math.max(25, this.#timeLeft()));
    }
  }

  #watch(wanted: string[]): void {
    const folders = wanted.slice(0, this.#isClosed ? 0 : MOST_FOLDERS).filter(mayRead).filter(existsSync)
      .sort();
    if (folders.join() === this.#watched) return;
    this.#watched = folders.join();
    this.#watcher?.close();
    this.#watcher = undefined;
    // Where the system refuses, the rounds still find every change.
    if (folders.length) this.#listen(folders).catch(() => {});
  }

  async #listen(folders: string[]): Promise<void> {
    for await (const { kind } of this.#watcher = Deno.watchFs(folders, { recursive: false })) {
      if (kind === "access" || this.#hasEvent) continue;
      this.#hasEvent = true;
      this.#plan();
    }
  }
}
