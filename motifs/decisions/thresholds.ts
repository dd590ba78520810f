import { withoutUndefined } from "../../lib/model/json.ts";
import type { Thresholds } from "../../lib/model/thresholds.ts";

export type Limits = Required<Thresholds>;

const DEFAULTS: Limits = {
  loop: 4,
  oscillation: 4,
  notedConfidence: 0.6,
  lowConfidence: 0.4,
  confidenceFall: 0.3,
  confidenceShift: 0.2,
};

export function limitsOf(thresholds: Thresholds = {}): Limits {
  return { ...DEFAULTS, ...withoutUndefined(thresholds) };
}

/** Whether a change of confidence reaches a limit. In floating point 0.7 - 0.4 is under 0.3. */
export function reaches(change: number, limit: number): boolean {
  return change > 1e-9 && change >= limit - 1e-9;
}
