import type { Interval, Skipped } from "../../model/result.ts";
import type { RunCitation } from "../../model/trajectory.ts";
import type { MotifError } from "../../motif/scan_run.ts";
import type { ScanResult } from "../../motif/summary.ts";

/** The share of runs that have a mistake, corrected for the errors of the motif that finds it. */
export interface MotifRate {
  /** Names the result's view. */
  kind: "motif-rate";
  /** The motif's name. */
  motif: string;
  /** The mistake, in one line. */
  description: string;
  /** How many runs there are. */
  runs: number;
  /** How many of them were scanned. If the cap left some out, these are a random sample. */
  scanned: number;
  /** The share of those in which the motif fires; null if there are none. */
  raw: Interval | null;
  /** The share that has the mistake, by PPI++; null until there are enough labels. */
  corrected: Interval | null;
  /** What the labels say alone; null as `corrected` is. */
  labelsAlone: Interval | null;
  /** How many labels count: those of the drawn runs in their order, up to the first that has none. */
  labelled: number;
  /** The labelled runs in which the motif is wrong. */
  disagreements: (RunCitation & { fired: boolean })[];
  /** The drawn runs that have no label yet. */
  toLabel: RunCitation[];
  /** The file to label them in. */
  sheet?: string;
  /** What the judge spent, or in a dry run would spend. */
  judge?: ScanResult["judge"];
  /** Where the motif threw, or its judge gave no answer. */
  errors: MotifError[];
  /** Inputs that did not load. */
  skipped: Skipped[];
}
