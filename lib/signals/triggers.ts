// Most motifs concern one kind of step. Each of these makes a `detect` that runs a test only on that kind.

import type { Motif, Past } from "../model/motif.ts";
import { ledgerOf, observationOf } from "./ledger.ts";
import type { Attempt, Ledger, Observation } from "./types.ts";

type Detect = Motif["detect"];
type Evidence = string | false | undefined;
type CallTest = (attempt: Attempt, ledger: Ledger, past: Past) => Evidence;
type Failed = Observation & { failure: string };

function onCallsThat(isWanted: (attempt: Attempt) => boolean, test: CallTest): Detect {
  return (step, past) => {
    if (step.toolCalls.length === 0) return false;
    const ledger = ledgerOf(past);
    for (const attempt of ledger.attemptsOf(step)) {
      const evidence = isWanted(attempt) && test(attempt, ledger, past);
      if (evidence) return evidence;
    }
    return false;
  };
}

export function onCall(test: CallTest): Detect {
  return onCallsThat(() => true, test);
}

/** Calls that an earlier reply made too. */
export function onRepeat(test: CallTest): Detect {
  return onCallsThat(({ previous }) => previous !== undefined, test);
}

/** Calls that change files or other state. */
export function onChange(test: CallTest): Detect {
  return onCallsThat(({ changes, writes }) => changes || writes.length > 0, test);
}

export function onFailure(test: (failed: Failed, ledger: Ledger, past: Past) => Evidence): Detect {
  return (step, past) => {
    if (step.role !== "tool" || step.error === undefined) return false;
    const { attempt, failure } = observationOf(step, past);
    return failure !== undefined && (test({ step, failure, attempt }, ledgerOf(past), past) ?? false);
  };
}

export function either(first: Detect, second: Detect): Detect {
  return (step, past) => first(step, past) || second(step, past);
}
