import type { Interval, Skipped } from "../../model/result.ts";
import type { RunCitation } from "../../model/trajectory.ts";

/** The tries of one task under one variant. */
export interface GridCell {
  /** How many have an outcome. */
  tries: number;
  /** How many of those passed. */
  passed: number;
  /** How many more have no outcome. */
  unjudged: number;
  /** The share that passed, with its Wilson interval. Absent with no outcome. */
  passRate?: Interval;
  /** The commonest reason for a failure. */
  reason?: string;
  /** A run that failed, for that reason if there is one. */
  failure?: RunCitation;
}

/** A row of a grid. */
export interface GridTask {
  /** The task's id, or with none the start of what was asked. */
  id: string;
  /** One for each variant, in their order. */
  cells: GridCell[];
}

/** How a variant's pass rate differs from the first variant's, within each task that both have. */
export interface PairedDifference extends Interval {
  /** How many tasks were paired. */
  tasks: number;
  /** The p-value, after Holm's correction for the number of variants. */
  p: number;
}

/** A column of a grid, over all its tasks. */
export interface GridVariant extends Pick<GridCell, "tries" | "passed" | "unjudged" | "passRate"> {
  /** Its name, or the value of the field that the grid is drawn by. */
  name: string;
  /** The chance that `k` tries of a task all pass, averaged over tasks. Absent where a task has just one try. */
  passK?: { k: number; value: number };
  /** US dollars for the tries that have an outcome. Absent unless every price is known. */
  cost?: number;
  /** `cost` over the number of passes. */
  costPerSuccess?: number;
  /** The mean of each named score. */
  scores: Record<string, number>;
  /** The tasks that both passed and failed. */
  flaky: string[];
  /** The tasks that never passed. */
  failing: string[];
  /** Absent for the first variant, and with no task in common. */
  difference?: PairedDifference;
}

/** Outcomes by task and variant. */
export interface Grid {
  /** The field that names the variants. */
  by: string;
  /** The columns. The first is the one that the others are compared with. */
  variants: GridVariant[];
  /** The rows. */
  tasks: GridTask[];
}

/** The grid of some loaded runs. */
export interface RunGrid extends Grid {
  /** Names the result's view. */
  kind: "grid";
  /** The inputs that did not load, and the runs that were left out. */
  skipped: Skipped[];
}
