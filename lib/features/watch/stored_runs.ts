import { setImmediate } from "node:timers/promises";
import type { RunReader } from "../../catalog/jobs/reader.ts";
import { messageOf } from "../../model/error.ts";
import type { RunKeeper } from "../record/run_keeper.ts";
import type { Observer } from "./observer.ts";

/** With more runs waiting than this, several are scanned between two turns of the proxy, so that it catches up. */
const SHORT_QUEUE = 256;
const RUNS_IN_A_TURN = 16;
const STOP_MS = 5000;

/** Reads the runs that the proxy and OTLP have closed, and gives them to the observer. */
export class StoredRuns implements AsyncDisposable {
  #queue = new Set<string>();
  #working?: Promise<void>;
  #deadline = Infinity;

  constructor(
    private readonly keeper: RunKeeper,
    private readonly reader: RunReader,
    private readonly observer: Observer,
    private readonly onNote: (message: string) => void,
  ) {}

  add(id: string): void {
    this.#queue.add(id);
    this.#working ??= this.#work();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#deadline = Date.now() + STOP_MS;
    await this.#working;
  }

  async #work(): Promise<void> {
    let done = 0;
    for (const id of this.#queue) {
      if (this.#queue.size < SHORT_QUEUE || done++ % RUNS_IN_A_TURN === 0) await setImmediate();
      if (Date.now() > this.#deadline) break;
      this.#queue.delete(id);
      const main = this.keeper.fileOf(id);
      try {
        for await (const run of main ? this.reader.readFiles({ main, parts: [] }) : []) {
          await this.observer.observe(run);
        }
      } catch (error) {
        this.onNote(`Run ${id} is stored, but was not scanned: ${messageOf(error)}`);
      }
    }
    this.#working = undefined;
  }
}
