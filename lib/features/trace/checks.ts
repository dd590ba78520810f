import * as z from "zod";
import { allDecisionChecks } from "../../../motifs/decisions/checks.ts";
import type { Motif } from "../../model/motif.ts";
import type { Thresholds } from "../../model/thresholds.ts";
import { thresholdsSchema } from "../../store/thresholds_schema.ts";
import { checkOptions, flag, grouped } from "../common/options.ts";

const { shape } = thresholdsSchema;

const thresholdOptions = z.strictObject(grouped("Thresholds", {
  loop: flag("<n>", "this many repeats are a loop (default: 4)", shape.loop),
  oscillation: flag(
    "<n>",
    "this many alternating choices are an oscillation (default: 4)",
    shape.oscillation,
  ),
  lowConfidence: flag("<level>", "confidence under this is low (default: 0.4)", shape.lowConfidence),
  notedConfidence: flag("<level>", "confidence under this is noted (default: 0.6)", shape.notedConfidence),
  confidenceFall: flag("<size>", "a fall of this much is steep (default: 0.3)", shape.confidenceFall),
  confidenceShift: flag("<size>", "a shift of this much is material (default: 0.2)", shape.confidenceShift),
}));

export const thresholds = thresholdOptions.optional();

/**
 * The checks of `trace --analyze` as motifs: loops, oscillation, low confidence and falling confidence.
 *
 * Repeats are counted for each decision's name. Threads, and spans that overlap in time, are checked apart. A
 * call that waits, polls or prints nothing takes three times the rounds to be a loop. A fall takes two
 * decisions of one name, or three of any names.
 *
 * @example
 * ```ts
 * import { decisionChecks, scanMotif } from "@hindcast/toolkit";
 *
 * const messages = [{ role: "user", content: "Say hello." }, { role: "assistant", content: "Hello." }];
 * const { hits } = await scanMotif(messages, decisionChecks({ loop: 3, lowConfidence: 0.5 }));
 * console.log(hits.length);
 * ```
 */
export function decisionChecks(thresholds: Thresholds = {}): Motif[] {
  return allDecisionChecks(checkOptions(thresholds, thresholdOptions));
}
