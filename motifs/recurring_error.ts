import type { Motif } from "../lib/model/motif.ts";
import { isCheck } from "../lib/signals/checks.ts";
import { quote } from "../lib/signals/evidence.ts";
import { isDeclined, isVerdict, lastErrorIn } from "../lib/signals/failure.ts";
import { onFailure } from "../lib/signals/triggers.ts";
import { isPolling, isTransient } from "../lib/signals/waiting.ts";
import type { Attempt, Ledger, Observation } from "../lib/signals/types.ts";

const WINDOW = 8;
/** Lines that end every failure of a build tool or a shell, and say nothing of the cause. */
const GENERIC = /^exit code|^make\b|^\[ERROR\]|^npm |BUILD FAIL|^(?:error|failed)$/i;

/**
 * One call, made again after an edit, is a check; made again after nothing, it is `unchanged-retry`. That motif
 * allows more retries of a temporary failure, so the third of those counts here.
 */
function isRerun(attempt: Attempt, earlier: Observation[], failure: string, ledger: Ledger): boolean {
  if (!attempt.previous || earlier.some((each) => each.attempt?.key !== attempt.key)) return false;
  return !isTransient(failure) || ledger.changedSince(attempt.previous);
}

/** Stays quiet on tests and reproductions; different errors under one summary; polling; tries for a file. */
export const recurringError: Motif = {
  name: "recurring-error",
  description: "Runs into the same error a third time: its changes do not touch the cause",
  severity: "error",
  advice:
    "Tell the agent to find the cause after a second identical error, and to stop and report if it cannot.",
  detect: onFailure(({ step, failure, attempt }, ledger) => {
    if (GENERIC.test(failure) || isVerdict(failure) || isDeclined(step)) return false;
    // Trying a few paths in turn is how files are found.
    const isProbe = attempt?.kind === "read" && attempt.reads.length > 0 && !attempt.previous;
    if (attempt && (isCheck(attempt) || isProbe || isPolling(attempt))) return false;
    const earlier = ledger.observations.slice(-WINDOW).filter((each) =>
      each.failure === failure && lastErrorIn(each.step) === lastErrorIn(step) &&
      (!attempt || each.attempt?.step !== attempt.step)
    );
    if (earlier.length < 2 || (attempt && isRerun(attempt, earlier, failure, ledger))) return false;
    const [first, second] = earlier.slice(-2);
    return `the same error as at steps ${first.step.index} and ${second.step.index}: ${quote(failure)}`;
  }),
};
