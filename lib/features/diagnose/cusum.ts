import { HindcastError } from "../../model/error.ts";

/** Options of `cusum`. The defaults suit health, which runs from 1 down to 0. */
export interface CusumOptions {
  /** The level of a series that is in order. Defaults to 1 for a fall and 0 for a rise. */
  target?: number;
  /** How far a value may stray from the target without adding to the sum. Defaults to 0.2. */
  slack?: number;
  /** The alarm goes off when the sum passes this. Defaults to 0.5. */
  threshold?: number;
  /** The change to watch for. Defaults to `fall`. */
  direction?: "fall" | "rise";
}

/** A series, its cumulative sums, and where they first passed the threshold. */
export interface Cusum extends Required<CusumOptions> {
  /** Always `cusum`. */
  kind: "cusum";
  /** The series that was watched. */
  values: number[];
  /** For each value, the drift beyond the slack so far. It never goes below 0, and an alarm does not reset it. */
  sums: number[];
  /** The index of the first sum above the threshold. */
  alarm: number | null;
  /** Where the drift behind the alarm began: the index after the last sum of 0. */
  onset: number | null;
}

/**
 * Sums are kept to 12 digits of the settings' size. That drops the binary noise of decimal arithmetic, so that a
 * sum of exactly the threshold raises no alarm.
 */
function rounding(size: number): (sum: number) => number {
  const places = 10 ** (12 - Math.ceil(Math.log10(size)));
  return (sum) => Number.isFinite(sum * places) ? Math.round(sum * places) / places : sum;
}

function checkFinite(name: string, value: number, least = -Infinity): void {
  if (Number.isFinite(value) && value >= least) return;
  const given = typeof value === "string" ? `the text "${value}"` : value;
  throw new HindcastError(`${name} must be a finite number${least ? "" : " of 0 or more"}, not ${given}.`);
}

export function cusum(series: Iterable<number>, options: CusumOptions = {}): Cusum {
  const { direction = "fall", target = direction === "fall" ? 1 : 0, slack = 0.2, threshold = 0.5 } = options;
  if (direction !== "fall" && direction !== "rise") {
    throw new HindcastError(`The direction must be "fall" or "rise", not "${direction}".`);
  }
  checkFinite("The target", target);
  checkFinite("The slack", slack, 0);
  checkFinite("The threshold", threshold, 0);
  if (!series?.[Symbol.iterator]) {
    throw new HindcastError("cusum takes a list of numbers, such as a diagnosis's `health`.");
  }
  const values = [...series];
  const tidy = rounding(Math.abs(target) + slack + threshold);
  const sign = direction === "fall" ? -1 : 1;
  const sums = values.slice();
  for (let index = 0, sum = 0; index < values.length; index++) {
    if (!Number.isFinite(values[index])) checkFinite(`The value at index ${index}`, values[index]);
    sums[index] = sum = Math.max(0, tidy(sum + sign * (values[index] - target) - slack));
  }
  const first = sums.findIndex((total) => total > threshold);
  const [alarm, onset] = first < 0 ? [null, null] : [first, sums.lastIndexOf(0, first) + 1];
  return { kind: "cusum", values, sums, alarm, onset, target, slack, threshold, direction };
}
