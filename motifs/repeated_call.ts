import type { Motif } from "../lib/model/motif.ts";
import { cycleResumed, sameAgain } from "../lib/signals/cycle.ts";
import { named } from "../lib/signals/evidence.ts";
import { isRepeatedOnPurpose } from "../lib/signals/intent.ts";
import { ledgerOf } from "../lib/signals/ledger.ts";
import { isPolling } from "../lib/signals/waiting.ts";
import type { Attempt, Ledger } from "../lib/signals/types.ts";

/** Two equal results are needed first: until then the call may be paging, or watching something move. */
function repeatsInVain({ kind, previous }: Attempt, ledger: Ledger): boolean {
  const first = previous?.previous;
  if (!previous || !first || kind === "finish" || previous.failure !== undefined) {
    return false;
  }
  return sameAgain(first, previous) && !ledger.changedSince(first) && !isPolling(previous);
}

/** Stays quiet on polling, paging, and a new question from the user. */
export const repeatedCall: Motif = {
  name: "repeated-call",
  description: "Makes the same call a third time, with the same result and nothing changed in between",
  severity: "error",
  advice:
    "Tell the agent to use the result that it has or try another way, and cap identical calls in its loop.",
  detect(step, past) {
    if (step.toolCalls.length === 0) return false;
    const ledger = ledgerOf(past);
    const attempt = ledger.attemptsOf(step).find((each) => repeatsInVain(each, ledger));
    if (
      !attempt?.previous?.previous || cycleResumed(attempt, ledger) || isRepeatedOnPurpose(attempt, ledger)
    ) return false;
    const { step: second, previous: { step: first } } = attempt.previous;
    return `${named(attempt)} already gave the same result at steps ${first.index} and ${second.index}`;
  },
  expect: (step, past) => ledgerOf(past).attemptsOf(step).every(({ previous }) => !previous),
};
