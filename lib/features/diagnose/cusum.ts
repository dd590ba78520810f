import * as z from "zod";
import { HindcastError } from "../../model/error.ts";
import { displayable } from "../common/display.ts";
import { checkOptions } from "../common/options.ts";
import type { Cusum, CusumOptions } from "./diagnosis.ts";

const cusumOptions = z.strictObject({
  target: z.number(),
  slack: z.number().min(0),
  threshold: z.number().min(0),
  direction: z.enum(["fall", "rise"]),
}).partial();

/**
 * Sums are kept to 12 digits of the settings' size. That drops the binary noise of decimal arithmetic, so that a
 * sum of exactly the threshold raises no alarm.
 */
function rounding(size: number): (sum: number) => number {
  const places = 10 ** (12 - Math.ceil(Math.log10(size)));
  return (sum) => Number.isFinite(sum * places) ? Math.round(sum * places) / places : sum;
}

/**
 * Watches a series for a lasting change, by Page's cumulative sum. For a fall, each sum is
 * `max(0, previous + target - value - slack)`, and the alarm is the first above the threshold.
 *
 * @example
 * ```ts
 * import { cusum } from "@hindcast/toolkit";
 *
 * const { sums, alarm } = cusum([1, 0.9, 0.5, 0.5, 0.4]);
 * console.log(sums, alarm); // [0, 0, 0.3, 0.6, 1] 3
 * ```
 */
export function cusum(series: Iterable<number>, options: CusumOptions = {}): Cusum {
  options = checkOptions(options, cusumOptions);
  const { direction = "fall", target = direction === "fall" ? 1 : 0, slack = 0.2, threshold = 0.5 } = options;
  if (!series?.[Symbol.iterator]) {
    throw new HindcastError("cusum takes a list of numbers, such as a diagnosis's `health`.");
  }
  const values = [...series];
  const tidy = rounding(Math.abs(target) + slack + threshold);
  const sign = direction === "fall" ? -1 : 1;
  const sums = values.slice();
  for (let index = 0, sum = 0; index < values.length; index++) {
    if (!Number.isFinite(values[index])) {
      const given = typeof values[index] === "string" ? `the text "${values[index]}"` : values[index];
      throw new HindcastError(`The value at index ${index} must be a finite number, not ${given}.`);
    }
    sums[index] = sum = Math.max(0, tidy(sum + sign * (values[index] - target) - slack));
  }
  const first = sums.findIndex((total) => total > threshold);
  const [alarm, onset] = first < 0 ? [null, null] : [first, sums.lastIndexOf(0, first) + 1];
  const result: Cusum = { kind: "cusum", values, sums, alarm, onset, target, slack, threshold, direction };
  return displayable(result, {}, () => import("./view/views.ts"));
}
