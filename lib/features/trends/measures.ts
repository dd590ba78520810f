import type { Reading } from "./readings.ts";
import type { MeasureName } from "./types.ts";

/** Something that each run has a value of. For a rate that is 0 or 1. */
export interface Measure extends MeasureName {
  isRate: boolean;
  /** Undefined where the run says nothing of it. */
  valueOf(reading: Reading): number | undefined;
}

export const FAILURES: Measure = {
  type: "failures",
  name: "failures",
  isRate: true,
  valueOf: ({ failed }) => failed === undefined ? undefined : Number(failed),
};

const ERRORS: Measure = {
  type: "errors",
  name: "errors",
  isRate: true,
  valueOf: ({ hadError }) => hadError ? 1 : 0,
};

export function motifMeasure(name: string): Measure {
  const valueOf = ({ motifs, errors }: Reading) =>
    motifs.includes(name) ? 1 : errors.some(({ motif }) => motif === name) ? undefined : 0;
  return { type: "motif", name, isRate: true, valueOf };
}

export function measuresOf(motifs: string[]): Measure[] {
  const amounts = (["cost", "latency"] as const).map((name): Measure => (
    { type: name, name, isRate: false, valueOf: (reading) => reading[name] }
  ));
  return [FAILURES, ERRORS, ...motifs.map(motifMeasure), ...amounts];
}

export function quantileOf(values: readonly number[], share: number): number {
  return Float64Array.from(values).sort()[Math.min(values.length - 1, Math.floor(share * values.length))];
}
