// One monitor for each measure. Their state is plain JSON, so that a restart neither learns nor alerts again.

import {
  type Change,
  fixedMonitor,
  learn,
  type MonitorState,
  newMonitor,
  observe,
} from "../../stats/rate_monitor.ts";
import type { RunIndex, Shelf } from "../../store/run_index.ts";
import { changesBetween, NEARBY_RUNS, type SeenRun, slicesOf } from "../trends/context.ts";
import { type Measure, quantileOf } from "../trends/measures.ts";
import { EarlierRuns } from "./earlier_runs.ts";
import type { IncidentAlert } from "./types.ts";

/** No alert is raised before a baseline has this many runs, unless it was given. It goes on learning afterwards. */
const LEARNED_RUNS = 200;
const RECENT_RUNS = 3 * NEARBY_RUNS;
const EXAMPLES = 3;

interface SavedMonitor extends MonitorState {
  /** The values so far, while there are too few for a baseline. */
  early?: number[];
  /** The amount above which a run counts. */
  limit?: number;
}

export type Incident = Omit<IncidentAlert, "text">;

/** Well above nine in ten of the usual runs. No user feels a model call that is slower by under half a second. */
function limitOf({ type, isRate }: Measure, values: number[]): number | undefined {
  if (isRate) return undefined;
  const high = quantileOf(values, 0.9);
  return Math.max(1.25 * high, type === "latency" ? high + 500 : 0);
}

const keyOf = ({ type, name }: Measure) => type === "motif" ? `motif ${name}` : name;
const isHitIn = ({ limit = 0 }: SavedMonitor, value: number) => value > limit;

export class Monitors {
  readonly earlier: EarlierRuns;
  #recent = new Map<string, { seen: SeenRun; isHit: boolean }[]>();
  readonly #shelf: Shelf<Record<string, SavedMonitor>>;
  readonly #monitors: Record<string, SavedMonitor>;
  #saved = "";

  /** Goes on from what was last saved, unless it is to `reset`. */
  constructor(index: RunIndex, reset = false) {
    this.earlier = new EarlierRuns(index);
    this.#shelf = index.shelf("monitors");
    this.#monitors = !reset && this.#shelf.get("") || {};
  }

  save(): void {
    this.earlier.save();
    const state = JSON.stringify(this.#monitors);
    if (state !== this.#saved) this.#shelf.set("", this.#monitors);
    this.#saved = state;
  }

  /** No run can end the incident of a measure that is no longer followed, so it is dropped. */
  dropIncidentsOtherThan(measures: Measure[]): void {
    const followed = new Set(measures.map(keyOf));
    for (const [key, monitor] of Object.entries(this.#monitors)) {
      if (!followed.has(key)) delete monitor.incident;
    }
  }

  get incidents(): string[] {
    return Object.keys(this.#monitors).filter((key) => this.#monitors[key].incident).map((key) =>
      key.replace(/^motif /, "")
    );
  }

  /** Takes a baseline from the values of some runs. */
  setBaseline(measure: Measure, values: number[]): void {
    const monitor: SavedMonitor = { ...newMonitor(), limit: limitOf(measure, values) };
    for (const value of values) learn(monitor, isHitIn(monitor, value));
    this.#replace(measure, monitor);
  }

  setRate(measure: Measure, rate: number): void {
    this.#replace(measure, fixedMonitor(rate));
  }

  /** A rate that an earlier start was given becomes a baseline that goes on learning. */
  forgetGivenRates(): void {
    for (const monitor of Object.values(this.#monitors)) delete monitor.isFixed;
  }

  /** A run that `isPast` only helps to learn a first baseline. `monitors` is how many measures are followed. */
  add(
    measure: Measure,
    value: number,
    seen: SeenRun,
    { isPast = false, monitors = 1 },
  ): Incident | undefined {
    const key = keyOf(measure);
    const monitor = this.#monitors[key] ??= { ...newMonitor(), early: [] };
    const [isHit, recent] = [isHitIn(monitor, value), this.#recent.getOrInsert(key, [])];
    if (recent.push({ seen, isHit }) > RECENT_RUNS + NEARBY_RUNS) recent.splice(0, NEARBY_RUNS);
    if (monitor.early) {
      if (monitor.early.push(value) >= LEARNED_RUNS) this.setBaseline(measure, monitor.early);
      return undefined;
    }
    const change = isPast ? undefined : observe(monitor, isHit, monitors);
    return change && this.#describe(measure, change);
  }

  /** An incident that is under way stays so, or it would be told of twice. */
  #replace(measure: Measure, monitor: SavedMonitor): void {
    this.#monitors[keyOf(measure)] = { ...monitor, incident: this.#monitors[keyOf(measure)]?.incident };
  }

  #describe(measure: Measure, { state, hits, trials, usual }: Change): Incident {
    const recent = this.#recent.get(keyOf(measure))!;
    const [before, after] = [recent.slice(0, -trials), recent.slice(-trials)];
    const seenIn = (runs: typeof recent) => runs.map(({ seen }) => seen);
    const counted = state === "started" ? after.map(({ seen, isHit }) => ({ ...seen, isHit })) : [];
    const { limit } = this.#monitors[keyOf(measure)];
    return {
      kind: "alert",
      time: Date.now(),
      state,
      type: measure.type,
      name: measure.name,
      runs: trials,
      hits,
      usual,
      ...limit !== undefined && { limit },
      changes: changesBetween([...this.earlier.runs, ...seenIn(before)], seenIn(after)),
      slices: slicesOf(counted),
      examples: counted.filter(({ isHit }) => isHit).slice(-EXAMPLES).map(({ run }) => run),
    };
  }
}
