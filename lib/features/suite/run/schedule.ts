// Makes tries in parallel, until they are done or something stops them.

import pMap from "p-map";
import type { Progress } from "../../../model/result.ts";
import type { SuiteResult } from "../result.ts";
import type { Journal } from "./journal.ts";
import { type MadeTry, runTry, type TryOrder, type TrySetting } from "./run_try.ts";

/** After so many tries in a row that the provider spoiled, it is down. */
const OUTAGE_TRIES = 10;

interface ScheduleOptions {
  concurrency: number;
  /** The most tries that there will be. */
  total: number;
  onProgress(progress: Progress): void;
}

const keyOf = (task: string, variant: string, number: number) => JSON.stringify([task, variant, number]);

export class Schedule {
  stopped?: SuiteResult["stopped"];
  /** Every try of this start, with those that were made again. */
  readonly made: MadeTry[] = [];
  #latest = new Map<string, MadeTry>();
  #halt = new AbortController();
  #outagesInARow = 0;
  #done = 0;

  constructor(
    private readonly setting: TrySetting,
    private readonly journal: Journal,
    private readonly options: ScheduleOptions,
  ) {
    for (const made of journal.earlier) this.#latest.set(keyOf(made.task, made.variant, made.number), made);
  }

  tryOf({ task, variant, number }: TryOrder): MadeTry | undefined {
    return this.#latest.get(keyOf(task.id, variant.name, number));
  }

  /** Makes those of the tries that are not made yet. One that the provider spoiled is made once more, at the end. */
  async run(orders: TryOrder[]): Promise<void> {
    const wanted = orders.filter((order) => !this.tryOf(order));
    this.#advance(orders.length - wanted.length);
    await this.#runAll(wanted, true);
    await this.#runAll(wanted.filter((order) => this.tryOf(order)?.isOutage), false);
  }

  async #runAll(orders: TryOrder[], isFirst: boolean): Promise<void> {
    const { concurrency } = this.options;
    // A fault stops the other tries, and is thrown once their processes have ended.
    await pMap(orders, (order) => this.#runOne(order, isFirst).catch((error) => this.#fail(error)), {
      concurrency,
    });
    this.#halt.signal.throwIfAborted();
  }

  #fail(error: unknown): void {
    if (this.setting.signal.aborted) this.stopped = "aborted";
    else this.#halt.abort(error);
  }

  async #runOne(order: TryOrder, isFirst: boolean): Promise<void> {
    const { cap } = this.setting;
    const signal = AbortSignal.any([this.setting.signal, this.#halt.signal]);
    signal.throwIfAborted();
    // With no call left, a try would run the agent's tools for nothing.
    this.stopped ??= cap.refuseIfSpent()?.reason;
    if (this.stopped) return;
    const made = await runTry(order, { ...this.setting, signal });
    this.made.push(made);
    this.#latest.set(keyOf(made.task, made.variant, made.number), made);
    if (made.outcome) this.journal.add(made);
    else if (this.setting.signal.aborted) this.stopped = "aborted";
    else this.stopped ??= cap.refusal?.reason;
    if (!isFirst) return;
    this.#outagesInARow = made.isOutage ? this.#outagesInARow + 1 : 0;
    if (this.#outagesInARow >= OUTAGE_TRIES) this.stopped ??= "outage";
    this.#advance(1);
  }

  #advance(tries: number): void {
    this.options.onProgress({ unit: "tries", done: this.#done += tries, total: this.options.total });
  }
}
