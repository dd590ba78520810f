import { citationOf } from "../../model/run_name.ts";
import type { Hit } from "../../model/motif.ts";
import type { Trajectory } from "../../model/trajectory.ts";
import type { Shelf } from "../../store/run_index.ts";
import { factsOf } from "../trends/facts.ts";
import { FAILURES, type Measure, measuresOf, motifMeasure } from "../trends/measures.ts";
import type { Reading } from "../trends/readings.ts";
import type { Monitors } from "./monitors.ts";
import type { WatchOptions } from "./options.ts";
import type { Alert, WatchStatus } from "./types.ts";
import type { WatchedMotifs } from "./watched_motifs.ts";
import { describeHit, describeIncident } from "./wording.ts";

/** What has been counted of a run. It is looked at again when it grows or gets its outcome, and counts only once. */
export interface Counted {
  steps: number;
  /** The number of each motif's hits. */
  hits?: Record<string, number>;
  hasOutcome?: boolean;
  /** Set while every outcome so far was a success. */
  hasPassed?: boolean;
}

/** A run that seemed to pass may be reported as failed later, when a user complains. That failure counts too. */
function hasNewOutcome({ outcome }: Trajectory, before?: Counted): boolean {
  return outcome !== undefined && (!before?.hasOutcome || (before.hasPassed === true && !outcome.success));
}

export interface Notifier {
  onAlert(alert: Alert): void;
  onNote(message: string): void;
}

/** Scans each run that is over, and feeds it to the monitors. */
export class Observer {
  #totals: Omit<WatchStatus, "incidents"> = { runs: 0, withHits: 0, motifs: {}, outcomes: 0, failed: 0 };
  #followed?: string;
  #latest: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly motifs: WatchedMotifs,
    private readonly monitors: Monitors,
    private readonly counted: Shelf<Counted>,
    private readonly notifier: Notifier,
    private readonly options: Pick<WatchOptions, "alertOn" | "alertText">,
  ) {}

  get status(): WatchStatus {
    return { ...structuredClone(this.#totals), incidents: this.monitors.incidents };
  }

  /** Whether `observe` would find anything new in a run. */
  isNew(run: Trajectory, before = this.counted.get(run.key)): boolean {
    return run.steps.length > (before?.steps ?? 0) || hasNewOutcome(run, before);
  }

  /** Runs take their turns. One that `isPast` was over before the watch began, and raises no alert. */
  observe(run: Trajectory, isPast = false): Promise<void> {
    const observed = this.#latest.then(() => this.#observe(run, isPast));
    this.#latest = observed.catch(() => {});
    return observed;
  }

  async #observe(run: Trajectory, isPast: boolean): Promise<void> {
    const before = this.counted.get(run.key);
    if (!this.isNew(run, before ?? { steps: 0 })) return;
    const hasGrown = run.steps.length > (before?.steps ?? 0);
    const { hits, errors } = hasGrown ? await this.motifs.scan(run) : { hits: [], errors: [] };
    const byMotif = Map.groupBy(hits, ({ motif }) => motif);
    const known = new Map(Object.entries(before?.hits ?? {}));
    const newMotifs = [...byMotif.keys()].filter((name) => !known.has(name));
    const newHits = [...byMotif].flatMap(([name, own]) => own.slice(known.get(name) ?? 0));
    for (const [name, { length }] of byMotif) known.set(name, Math.max(length, known.get(name) ?? 0));
    const failed = hasNewOutcome(run, before) ? !run.outcome!.success : undefined;
    this.counted.set(run.key, {
      ...before,
      steps: run.steps.length,
      hits: Object.fromEntries(known),
      ...failed !== undefined && { hasOutcome: true, hasPassed: !failed },
    });

    const isFirst = hasGrown && !before?.steps;
    const reading: Reading = { ...factsOf(run), failed, motifs: newMotifs, errors };
    if (!isPast) {
      this.#count(reading, isFirst, known.size === newMotifs.length);
      this.#tellOfHits(newHits);
    }
    const all = measuresOf(this.motifs.names);
    const followed = String(this.motifs.names);
    if (followed !== this.#followed) this.monitors.dropIncidentsOtherThan(all);
    this.#followed = followed;
    const evidenceFor = ({ type, name }: Measure) =>
      type === "failures" ? run.outcome?.reason : type === "motif" ? byMotif.get(name)?.[0].note : undefined;
    const seen = { run: citationOf(run), facts: { setup: reading.setup, metadata: reading.metadata } };
    if (isFirst) this.monitors.earlier.add(seen);
    for (const measure of isFirst ? all : [FAILURES, ...newMotifs.map(motifMeasure)]) {
      const value = measure.valueOf(reading);
      const incident = value !== undefined &&
        this.monitors.add(measure, value, seen, { isPast, monitors: all.length });
      if (!incident) continue;
      const evidence = this.options.alertText && incident.state === "started"
        ? evidenceFor(measure)
        : undefined;
      this.notifier.onAlert({ ...incident, text: describeIncident(incident, evidence) });
      this.monitors.save();
    }
  }

  #count({ failed, motifs }: Reading, isFirst: boolean, hadNoHits: boolean): void {
    const totals = this.#totals;
    totals.runs += Number(isFirst);
    totals.withHits += Number(hadNoHits && motifs.length > 0);
    totals.outcomes += Number(failed !== undefined);
    totals.failed += Number(failed === true);
    for (const name of motifs) {
      totals.motifs[name] = (Object.hasOwn(totals.motifs, name) ? totals.motifs[name] : 0) + 1;
    }
  }

  /** A mistake that is there from the start never rises, so the first run with each is named. */
  #tellOfHits(hits: Hit[]): void {
    const { alertOn = [], alertText } = this.options;
    for (const [name, own] of Map.groupBy(hits, ({ motif }) => motif)) {
      if ([alertOn].flat().includes(name)) {
        for (const hit of own) {
          const run = citationOf({ ...hit, id: hit.trajectory });
          this.notifier.onAlert({
            kind: "alert",
            time: Date.now(),
            state: "hit",
            name,
            ...run,
            step: hit.step,
            text: describeHit(hit, alertText),
          });
        }
      } else if (this.#totals.motifs[name] === 1) {
        this.notifier.onNote(`First seen: ${describeHit(own[0], alertText)}`);
      }
    }
  }
}
