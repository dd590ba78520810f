import type { Motif } from "../lib/model/motif.ts";
import { cycleResumed } from "../lib/signals/cycle.ts";
import { named } from "../lib/signals/evidence.ts";
import { ledgerOf } from "../lib/signals/ledger.ts";
import { onRepeat } from "../lib/signals/triggers.ts";

/** Stays quiet on rounds that wait; different edits between test runs. */
export const oscillation: Motif = {
  name: "oscillation",
  description: "Goes round the same two to four calls a third time, with the same results",
  severity: "error",
  advice:
    "Have the agent note what it has tried, and stop its loop when a round of calls brings nothing new.",
  detect: onRepeat((attempt, ledger) => {
    const cycle = attempt.call === attempt.step.toolCalls[0] && cycleResumed(attempt, ledger);
    return cycle && `starts a third round of ${cycle.map(named).join(", ")}`;
  }),
  expect: (step, past) => ledgerOf(past).attemptsOf(step).every(({ previous }) => !previous),
};
