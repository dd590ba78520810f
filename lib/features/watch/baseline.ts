import { HindcastError } from "../../model/error.ts";
import { count } from "../../model/text.ts";
import { openRuns } from "../common/runs.ts";
import { measuresOf } from "../trends/measures.ts";
import { readingsOf } from "../trends/readings.ts";
import type { Monitors } from "./monitors.ts";
import type { WatchOptions } from "./options.ts";
import type { WatchedMotifs } from "./watched_motifs.ts";

/** A measure with fewer values in the baseline's runs is learned as if none were given. */
const LEAST_RUNS = 20;

/** Gives the monitors the baseline and the rates that the user has named. */
export async function applyBaseline(
  monitors: Monitors,
  motifs: WatchedMotifs,
  { baseline, rates = {}, cwd, approveAddress }: WatchOptions,
  onNote: (message: string) => void,
): Promise<void> {
  monitors.forgetGivenRates();
  if (baseline !== undefined) {
    using set = await openRuns(baseline, { cwd, approveAddress }, { forRates: true });
    const readings = await readingsOf(set, motifs.detectors, {});
    for (const { source, reason } of set.skipped) onNote(`The baseline leaves out ${source}: ${reason}`);
    if (readings.length < LEAST_RUNS) {
      throw new HindcastError(
        `The baseline has ${count(readings.length, "run")}, and needs ${LEAST_RUNS} or more.`,
      );
    }
    readings.sort(([, a], [, b]) => (a.start ?? 0) - (b.start ?? 0));
    for (const measure of measuresOf(motifs.names)) {
      const values = readings.flatMap(([, reading]) => measure.valueOf(reading) ?? []);
      if (values.length >= LEAST_RUNS) monitors.setBaseline(measure, values);
    }
  }
  for (const [name, rate] of Object.entries(rates)) {
    const measure = measuresOf(motifs.names).find((measure) => measure.isRate && measure.name === name);
    if (!measure) {
      throw new HindcastError(
        `A rate is given for "${name}", which is neither "failures", "errors" nor a motif being watched.`,
      );
    }
    monitors.setRate(measure, rate);
  }
}
