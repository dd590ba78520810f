import * as z from "zod";

const share = z.number().min(0).max(1);

/** `Thresholds`, as the config and the options take them. */
export const thresholdsSchema = z.strictObject({
  loop: z.int().min(2),
  oscillation: z.int().min(3),
  notedConfidence: share,
  lowConfidence: share,
  confidenceFall: share,
  confidenceShift: share,
}).partial();
