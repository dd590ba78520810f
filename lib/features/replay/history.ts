// A fix's pairs as text, so that its experiment can be continued: `3bg` is step 3, with a bad control and a good
// fix. A failed sample is `x`, and an extra pair ends in `+`.

import type { FixRunner } from "../../fix/fix_runner.ts";
import { digestOf } from "../../model/digest.ts";
import { HindcastError } from "../../model/error.ts";
import type { PreparedStep } from "./request/prepare.ts";
import type { FixResult } from "./types.ts";
import type { Outcome } from "./verdict/pair_counts.ts";
import type { Pair } from "./verdict/trials.ts";

type History = NonNullable<FixResult["history"]>;

const letterOf = (outcome: Outcome) => outcome === undefined ? "x" : outcome ? "g" : "b";
const outcomeOf = (letter: string): Outcome => letter === "x" ? undefined : letter === "g";

function requestsDigest(fix: FixRunner, steps: PreparedStep[]): string {
  const sent = steps.flatMap(({ control, fixed }) => [control, fixed.get(fix)]);
  return digestOf(sent.map((outgoing) => digestOf(outgoing?.request.text ?? "", 16)).join(), 16);
}

export function historyOf(fix: FixRunner, pairs: Pair<PreparedStep>[], steps: PreparedStep[]): History {
  const written = pairs.map(({ unit, control, candidate, isExtra }) =>
    `${steps.indexOf(unit)}${letterOf(control)}${letterOf(candidate)}${isExtra ? "+" : ""}`
  );
  return { pairs: written.join(" "), requests: requestsDigest(fix, steps) };
}

/** Throws if the requests are no longer those that the pairs came from. `runs` holds the steps by their run. */
export function pairsOf(history: History, fix: FixRunner, runs: PreparedStep[][]): Pair<PreparedStep>[] {
  const steps = runs.flat();
  if (history.requests !== requestsDigest(fix, steps)) {
    throw new HindcastError(
      `The requests of the fix ${fix.info.name} are not those that it was tested on, so its samples cannot be ` +
        "added up. Give the same --like and --model as before, or start a new experiment. Nothing was sent.",
    );
  }
  return [...history.pairs.matchAll(/(\d+)(\w)(\w)(\+?)/g)].map(([, index, control, candidate, extra]) => ({
    run: runs.findIndex((own) => own.includes(steps[Number(index)])),
    unit: steps[Number(index)],
    control: outcomeOf(control),
    candidate: outcomeOf(candidate),
    isExtra: extra !== "",
  }));
}
