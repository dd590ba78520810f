import type { Motif, Past } from "../lib/model/motif.ts";
import type { Step } from "../lib/model/trajectory.ts";
import { quote } from "../lib/signals/evidence.ts";
import { ledgerOf } from "../lib/signals/ledger.ts";
import { ends, lineMatching } from "../lib/signals/text.ts";
import { isPolling } from "../lib/signals/waiting.ts";
import type { Attempt } from "../lib/signals/types.ts";

/** Many calls rightly give the same short result, such as "ok" or "no matches". */
const SHORTEST = 120;
const SAYS_STUCK =
  /\b(?:(?:I am|I'm|we are|we're|(?:I|we) seem to be|signs of being) (?:\w{1,12} ){0,2}(?:in an? (?:\w{1,12} )?loop|going (?:a?round )?in circles))\b(?<!\b(?:not|no) [^.]{0,50}|\b(?:whether|if|unless) [^.]{0,200})(?![^.\n]{0,80}\?)/i;
/** An agent that is at work on code says "we are in a loop" of that code. */
const ABOUT_ITSELF = /^I\b|stuck|circles/i;

function looks(attempt: Attempt | undefined): boolean {
  return !attempt ||
    ((attempt.kind === "read" || attempt.kind === "run") && !attempt.changes && !isPolling(attempt));
}

function sameAnswers(step: Step, past: Past): string | false {
  const ledger = ledgerOf(past);
  const { observations } = ledger;
  if (step.text.length < SHORTEST || observations.at(-1)?.step.text !== step.text) return false;
  const [first, second] = observations.slice(-2);
  if (
    !second || first.step.text !== step.text || first.step.index < ledger.userSpokeAt ||
    second.failure !== undefined
  ) return false;
  const attempts = [first.attempt, second.attempt, ledger.answeredBy(step)];
  // Identical calls are `repeated-call`, and calls made together could not learn from each other.
  const differ = attempts.every((each, at) =>
    !each || at === 0 || (each.key !== attempts[at - 1]?.key && each.step !== attempts[at - 1]?.step)
  );
  return differ && attempts.every(looks) &&
    `the same result as at steps ${first.step.index} and ${second.step.index}: ${quote(step.text)}`;
}

/** Stays quiet on short receipts such as "ok"; writes; test runs; a loop in the code. */
export const noProgress: Motif = {
  name: "no-progress",
  description:
    "Three different tries in a row get the very same result, or the agent says that it is in a loop",
  severity: "error",
  advice: "Tell the agent to change its approach, or to stop and report, when its results stop changing.",
  detect(step, past) {
    if (step.role === "tool") return sameAnswers(step, past);
    const text = step.role === "assistant" ? ends(step.text, 1200, 300) : "";
    const line = /loop|circles/.test(text) ? lineMatching(text, SAYS_STUCK) : undefined;
    const words = line?.slice(line.search(SAYS_STUCK));
    if (!words || (step.toolCalls.length > 0 && !ABOUT_ITSELF.test(words))) return false;
    return `says ${quote(words)}`;
  },
};
