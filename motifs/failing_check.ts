import type { Motif } from "../lib/model/motif.ts";
import { isAccountedFor, isCheck, neverStarted } from "../lib/signals/checks.ts";
import { admitsFailure, isOtherLanguage } from "../lib/signals/claims.ts";
import { closingWords } from "../lib/signals/closing.ts";
import { fileName } from "../lib/signals/edits.ts";
import { named, quote } from "../lib/signals/evidence.ts";
import { isWantedFailure } from "../lib/signals/intent.ts";
import { ledgerOf } from "../lib/signals/ledger.ts";
import { isScratchPath, isTestPath, scriptRun } from "../lib/signals/programs.ts";
import type { Attempt, Ledger } from "../lib/signals/types.ts";
import { isCutOff } from "./cut_off_reply.ts";
import { falseSuccess } from "./false_success.ts";

/** An agent looks into a failure for a few replies before it decides what to make of it. */
const REPLIES_ABOUT_IT = 3;

/** The script or test of the agent's own that a call runs. */
function ownScript({ programs }: Attempt, { ownFiles }: Ledger): string | undefined {
  return programs.flatMap((each) => scriptRun(each) ?? []).map(fileName).findLast((name) =>
    ownFiles.has(name)
  );
}

function mayChangeWork(attempt: Attempt, { ownFiles }: Ledger): boolean {
  const isTrial = (path: string) => isScratchPath(path) || (isTestPath(path) && ownFiles.has(fileName(path)));
  return (attempt.kind === "run" && !isCheck(attempt)) || !attempt.writes.every(isTrial);
}

/** The checks of the work as it stands, newest first. */
function currentChecks(ledger: Ledger): Attempt[] {
  const checks: Attempt[] = [];
  for (const attempt of ledger.recent()) {
    if (attempt.step.index < ledger.userSpokeAt || attempt.kind === "finish") break;
    const isRunAgain = attempt.previous !== undefined && ownScript(attempt, ledger) !== undefined;
    if (attempt.result && (isCheck(attempt) || isRunAgain)) checks.push(attempt);
    if (mayChangeWork(attempt, ledger)) break;
  }
  return checks;
}

/** The last check if it failed, or else the agent's own script, which the project's tests do not stand in for. */
function failingOne(checks: Attempt[], ledger: Ledger): Attempt | undefined {
  const own = checks.find((check) => ownScript(check, ledger));
  const hasPassed = checks.some(({ failure }) => failure === undefined);
  return [checks.at(0), own].find((check) => {
    if (check?.failure === undefined || (hasPassed && neverStarted(check.result!))) return false;
    const script = ownScript(check, ledger);
    // Once the work has passed a check, a script that is run for the first time only tries something out.
    return !script || !hasPassed || script.includes("repro") ||
      ledger.recent().some((each) => each.position < check.position && ownScript(each, ledger) === script);
  });
}

/** Stays quiet on a failure that the agent reports, calls expected, or also finds without its change. */
export const failingCheck: Motif = {
  name: "failing-check",
  description: "Hands in its work while its own check still fails",
  severity: "warning",
  advice: "Have the harness run the agent's last check when it hands in, and refuse while that fails.",
  detect(step, past) {
    const ledger = ledgerOf(past);
    const words = ledger.attempts.length > 0 && !isCutOff(step) ? closingWords(step, ledger) : undefined;
    if (words === undefined) return false;
    const check = failingOne(currentChecks(ledger), ledger);
    if (
      !check?.result || check.failure === undefined ||
      isAccountedFor(check.result, step, past, REPLIES_ABOUT_IT)
    ) {
      return false;
    }
    // To tell the user is right, and so is to run tests on request. A harness that takes the work reads no words.
    const tellsUser = step.toolCalls.length === 0 && (admitsFailure(words) || isOtherLanguage(words));
    const hasWorked = ledger.ownFiles.size > 0 || ledger.recent().some(({ writes }) => writes.length > 0);
    if (tellsUser || !hasWorked || isWantedFailure(check, words, ledger) || falseSuccess.detect(step, past)) {
      return false;
    }
    return `${named(check)} failed at step ${check.result.index}, and was left so: ${quote(check.failure)}`;
  },
  expect: (step, past) => ledgerOf(past).attemptsOf(step).some(({ kind }) => kind !== "finish"),
};
