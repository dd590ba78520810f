import type { Interval } from "../model/result.ts";
import { mean, sum } from "./mean.ts";
import { wilson, Z_95 } from "./wilson.ts";

/** A case with a person's label, and what the judge predicted for it. */
export interface LabelledPrediction {
  label: boolean;
  predicted: boolean;
}

/** Each of the four kinds of case gets this much of a made-up one, as in Agresti and Min's interval for pairs. */
const PSEUDO_CASES = 0.75;

/**
 * A rate by PPI++ (Angelopoulos, Duchi and Zrnic): that of the labels, moved by how the judge's predictions for the
 * unlabelled cases differ from those for the labelled, as far as the judge has earned trust. The labelled cases must
 * be a random sample.
 */
export function predictionPoweredRate(
  labelled: readonly LabelledPrediction[],
  unlabelled: readonly boolean[],
): Interval {
  const labels = labelled.map(({ label }) => Number(label));
  if (!labelled.length || !unlabelled.length) return wilson(sum(labels), labels.length);
  // Without the made-up cases, a judge that happened to make no error in the sample would give too narrow an interval.
  const cells = [0, 1].flatMap((y) =>
    [0, 1].map((f) => {
      const cases = labelled.filter(({ label, predicted }) => +label === y && +predicted === f).length;
      return { y, f, weight: cases + PSEUDO_CASES };
    })
  );
  const size = sum(cells.map(({ weight }) => weight));
  const average = (of: (y: number, f: number) => number) =>
    sum(cells.map(({ y, f, weight }) => weight * of(y, f))) / size;
  const [meanLabel, meanPredicted] = [average((y) => y), average((_, f) => f)];
  const elsewhere = mean(unlabelled.map(Number));
  const pooled = (meanPredicted * size + elsewhere * unlabelled.length) / (size + unlabelled.length);
  const covariance = average((y, f) => y * f) - meanLabel * meanPredicted;
  const spread = Math.max(pooled * (1 - pooled), meanPredicted * (1 - meanPredicted));
  const clamp = (value: number) => Math.min(1, Math.max(0, value));
  const trust = clamp(covariance / ((1 + size / unlabelled.length) * spread));

  const residual = meanLabel - trust * meanPredicted;
  const variance = (average((y, f) => (y - trust * f) ** 2) - residual ** 2) / size +
    trust ** 2 * pooled * (1 - pooled) / unlabelled.length;
  const [centre, margin] = [residual + trust * elsewhere, Z_95 * Math.sqrt(variance)];
  const value = clamp(mean(labels) + trust * (elsewhere - mean(labelled.map(({ predicted }) => +predicted))));
  return {
    value,
    low: Math.min(value, clamp(centre - margin)),
    high: Math.max(value, clamp(centre + margin)),
  };
}
