import { withoutUndefined } from "../../../model/json.ts";
import type { Comparison } from "../../replay/types.ts";
import type { ForkArm, SuspectTest } from "./types.ts";

type Finding = Pick<SuspectTest, "verdict" | "reason" | "effect" | "moreCalls">;

/** Reads a contest in which asking afresh was the candidate, and keeping the reply the control. */
export function judgeSuspect(
  before: ForkArm,
  after: ForkArm,
  comparison: Comparison,
  isAlike: boolean,
): Finding {
  const { verdict, effect, moreCalls } = comparison;
  const record =
    `The task passed ${before.passed} of ${before.tries} tries with the reply asked afresh, and ` +
    `${after.passed} of ${after.tries} with it kept.`;
  if (verdict === "improved") return { verdict: "confirmed", effect, reason: record };
  if (verdict === "inconclusive" && !isAlike) {
    return withoutUndefined({ verdict, effect, moreCalls, reason: `${record} That is not enough to tell.` });
  }
  const meaning = after.passed > 0
    ? "The run could still be won after it."
    : "The run was lost earlier, or the model nearly always replies like this.";
  return { verdict: "cleared", effect, reason: `${record} ${meaning}` };
}
