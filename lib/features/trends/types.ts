import type { Skipped } from "../../model/result.ts";
import type { RunCitation } from "../../model/trajectory.ts";

/** Something that is followed over time. */
export interface MeasureName {
  /** `failures`, `errors` and a `motif` are shares of runs. `cost` is in dollars, and `latency` in milliseconds for each call. */
  type: "failures" | "errors" | "motif" | "cost" | "latency";
  /** The motif's name, or else the type again. */
  name: string;
}

/** A part of the agent that is different after a shift. */
export interface SetupChange {
  /** Which part. */
  aspect: "prompt" | "tools" | "model" | "version";
  /** The value that lost the most runs. A prompt is a digest of it or of one sentence, and tools are their names and a digest. */
  from: string | null;
  /** The value that gained the most. */
  to: string | null;
  /** The share of the runs after the shift that have it. */
  share: number;
  /** A run from before the change. */
  before: RunCitation;
  /** A run from after it, to compare with `before`. */
  after: RunCitation;
}

/** The runs with one value of some metadata, where they are hit more often than the rest. */
export interface Slice {
  /** The metadata's name. */
  name: string;
  /** Its value. */
  value: string;
  /** How many runs have it. */
  runs: number;
  /** How many of those are hit. */
  hits: number;
  /** The share of the other runs that are hit. */
  restRate: number;
}

/** A lasting change in a measure. */
export interface Shift {
  /** The first run after it. */
  first: RunCitation;
  /** When that run began, or where runs have no times, its position. */
  at: number;
  /** The rate or the median since the shift before. */
  before: number;
  /** The rate or the median up to the next shift. */
  after: number;
  /** How many runs `after` is of. */
  runs: number;
  /** What changed in the agent at that time. */
  changes: SetupChange[];
  /** The runs that a rise falls on. */
  slices: Slice[];
}

/** A measure in one period. */
export interface TrendPoint {
  /** The start of the period, or where runs have no times, the position of its first run. */
  at: number;
  /** How many of its runs have a value. */
  runs: number;
  /** The rate, or the median. */
  value: number;
}

/** One measure over time. */
export interface Trend extends MeasureName {
  /** How many runs have a value. */
  runs: number;
  /** The rate or the median over all of them. */
  value: number;
  /** One for each period that has runs. */
  points: TrendPoint[];
  /** With `by`, the same for each of its commonest values. */
  groups?: { value: string | null; points: TrendPoint[] }[];
  /** Where it changed, in order. */
  shifts: Shift[];
}

/** How an agent did over time. */
export interface Trends {
  /** Always `trends`. */
  kind: "trends";
  /** How many runs it covers. */
  runs: number;
  /** `order` if the runs have no times, and are taken as they were given. */
  axis: "time" | "order";
  /** The length of a period, in milliseconds or in runs. */
  every: number;
  /** The field that it is grouped by. */
  by?: string;
  /** Failures, errors of model calls or code, each motif that fired, cost and latency, as far as the runs have them. */
  measures: Trend[];
  /** The inputs that did not load, the motifs that could not run, and the runs that have no time. */
  skipped: Skipped[];
}
