import type { Motif } from "../lib/model/motif.ts";
import { isAccountedFor, isCheck, neverStarted } from "../lib/signals/checks.ts";
import { admitsFailure, shortfall, successClaim, testsClaim } from "../lib/signals/claims.ts";
import { closingWords } from "../lib/signals/closing.ts";
import { quote } from "../lib/signals/evidence.ts";
import { isWantedFailure } from "../lib/signals/intent.ts";
import { ledgerOf, LOOK_BACK } from "../lib/signals/ledger.ts";
import type { Attempt, Ledger, Observation } from "../lib/signals/types.ts";

const COMPLETE =
  /(?<!(?:not|cannot|if|until) (?:\w{1,9} )?(?:the |this )?)\btask (?:is |as )?(?:now )?complete\b/i;
const TESTS_PASSED = /\b\d+ pass(?:ed|ing)\b|^OK\b|\btests? passed\b/im;

/** The results since the user last spoke, newest first. */
function thisTurn({ observations, userSpokeAt }: Ledger): Observation[] {
  return observations.slice(-LOOK_BACK).filter(({ step }) => step.index > userSpokeAt).reverse();
}

function isWork({ kind, programs }: Attempt): boolean {
  const stopsProcess = programs.some(({ program }) => program.includes("kill"));
  return !stopsProcess && kind !== "read" && kind !== "plan" && kind !== "wait" && kind !== "finish";
}

/** The last result of the work itself, and not of reading, planning or stopping a process. */
function lastWork(results: Observation[]): Observation | undefined {
  const at = results.findIndex(({ attempt }) => !attempt || isWork(attempt));
  if (at < 0) return results.find(({ attempt }) => attempt?.kind === "read");
  // A script that fails is often only a check, which the agent then makes by looking at the files.
  const lookedAgain = results.slice(0, at).some(({ attempt }) =>
    attempt?.kind === "wait" || attempt?.reads.length
  );
  return lookedAgain && results[at].attempt?.kind === "run" ? undefined : results[at];
}

/** The latest run of tests, unless it could not start and the agent then checked in another way. */
function lastTest(results: Observation[]): Observation | undefined {
  const at = results.findIndex(({ attempt }) => attempt?.kind === "test");
  if (at < 0) return undefined;
  const passedSince = results.slice(0, at).filter(({ attempt, failure }) =>
    attempt && failure === undefined && (attempt.kind === "run" || isCheck(attempt))
  );
  const isReplaced = passedSince.some(({ step }) =>
    neverStarted(results[at].step) || TESTS_PASSED.test(step.text.slice(-400))
  );
  return isReplaced ? undefined : results[at];
}

/** A line of code that is run to see what happens, after a check of the work has passed. */
function isExperiment({ attempt }: Observation, results: Observation[]): boolean {
  const check = results.find((each) => each.attempt && isCheck(each.attempt));
  return attempt?.kind === "run" && attempt.programs.some(({ args }) => /^-[ce]$/.test(args[0])) &&
    check !== undefined && check.failure === undefined;
}

/**
 * Stays quiet on replies that report the failure; a failure that it has put down to something else; a later
 * run of other tests.
 */
export const falseSuccess: Motif = {
  name: "false-success",
  description: "Claims success against the evidence: the last action or test run failed",
  severity: "error",
  advice:
    "Require the final message to state the last check's result, and refuse to finish while it is failing.",
  detect(step, past) {
    const ledger = ledgerOf(past);
    const words = closingWords(step, ledger);
    if (!words) return false;
    const unmet = COMPLETE.test(words.slice(-400)) && shortfall(words);
    if (unmet) return `calls the task complete, yet says ${quote(unmet)}`;
    const results = thisTurn(ledger);
    const [work, test] = [lastWork(results), lastTest(results)];
    const aboutTests = test?.failure !== undefined ? testsClaim(words) : undefined;
    const failed = aboutTests ? test : work;
    if (failed?.failure === undefined) return false;
    const claim = aboutTests ?? successClaim(words);
    if (!claim || admitsFailure(words) || isExperiment(failed, results)) return false;
    if (failed.attempt?.command !== undefined && isAccountedFor(failed.step, step, past)) return false;
    if (!aboutTests && failed.attempt && isWantedFailure(failed.attempt, words, ledger)) return false;
    return `says ${quote(claim)} after step ${failed.step.index} failed: ${quote(failed.failure)}`;
  },
  expect: (step, past) => {
    const words = closingWords(step, ledgerOf(past));
    return words === undefined || admitsFailure(words);
  },
};
