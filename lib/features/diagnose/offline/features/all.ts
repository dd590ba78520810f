import type { Reading } from "../reading.ts";
import { actionFeatures } from "./actions.ts";
import type { Feature } from "./feature.ts";
import { outcomeFeatures } from "./outcomes.ts";
import { placeFeatures } from "./place.ts";
import { valueFeatures } from "./values.ts";
import { wordFeatures } from "./words.ts";

export const features: readonly Feature[] = [
  ...placeFeatures,
  ...actionFeatures,
  ...outcomeFeatures,
  ...valueFeatures,
  ...wordFeatures,
];

/** A row of feature values for each move. */
export function featureRows(reading: Reading): number[][] {
  const columns = features.map(({ values }) => values(reading));
  return reading.moves.map((_move, at) => columns.map((column) => column[at]));
}
