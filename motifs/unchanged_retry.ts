import type { Motif } from "../lib/model/motif.ts";
import { named, quote } from "../lib/signals/evidence.ts";
import { isRepeatedOnPurpose } from "../lib/signals/intent.ts";
import { ledgerOf } from "../lib/signals/ledger.ts";
import { ends } from "../lib/signals/text.ts";
import { onRepeat } from "../lib/signals/triggers.ts";
import { isPolling, isTransient } from "../lib/signals/waiting.ts";
import type { Attempt, Ledger } from "../lib/signals/types.ts";

/** Hooks and formatters fail in order to say that they have mended the files. */
const MENDED = /files were modified by this hook|^Fixing \S|^reformatted \S|\([1-9]\d* fixed, 0 remaining\)/m;

function retriesInVain(attempt: Attempt, ledger: Ledger): boolean {
  const { previous, step, call } = attempt;
  if (previous?.failure === undefined || ledger.changedSince(previous) || isPolling(previous)) return false;
  if (isRepeatedOnPurpose(attempt, ledger) || MENDED.test(ends(previous.result?.text ?? "", 1000, 1000))) {
    return false;
  }
  // The agent did write a change, in a reply that was rejected. That is `rejected-reply`.
  if (ledger.rejectedAt > previous.step.index) return false;
  // A harness that takes code from the reply may also save its other blocks as files.
  if (call.inText && step.text.split("```", 5).length === 5) return false;
  // Reading is the cure for some errors, such as an edit of a file that was not read.
  if (previous.position < ledger.attempts.length - 1 && /\bread\b/i.test(previous.failure)) return false;
  // A temporary failure, such as a timeout, may be retried twice.
  return !isTransient(previous.failure) ||
    (previous.previous?.failure !== undefined && previous.previous.previous?.failure !== undefined);
}

/** Stays quiet on two retries of a timeout or rate limit; a retry after a repair or a rejected reply. */
export const unchangedRetry: Motif = {
  name: "unchanged-retry",
  description: "Retries a failed call as it was, with nothing changed that could make it work",
  severity: "error",
  advice:
    "Make the tool's error say what to change, and tell the agent never to repeat a failed call as it was.",
  detect: onRepeat((attempt, ledger) => {
    const failed = attempt.previous;
    if (failed?.failure === undefined || !retriesInVain(attempt, ledger)) return false;
    return `${named(failed)} already failed at step ${failed.result?.index}: ${quote(failed.failure)}`;
  }),
  expect: (step, past) =>
    ledgerOf(past).attemptsOf(step).every(({ previous }) => previous?.failure === undefined),
};
