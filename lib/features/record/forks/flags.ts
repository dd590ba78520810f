// The flags with which `run` tests forks, in place of only recording them.

import { writeFileSync } from "node:fs";
import { HindcastError } from "../../../model/error.ts";
import { grouped, toggle } from "../../common/options.ts";
import type { RecordOptions } from "../options.ts";
import { testForks, testSuspect } from "./forks.ts";
import type { ForkTest, SuspectTest } from "./types.ts";

export const forkFlags = grouped("Playback and forks", {
  suspect: toggle("fork just before and just after the step, to test whether the run was lost there"),
  dryRun: toggle("show the calls, tokens and cost of the forks, and run nothing"),
  fail: toggle("exit 1 unless a fix is improved, or the suspect is confirmed"),
});

type ForkFlags = Partial<Record<keyof typeof forkFlags | "json", boolean>>;

/** The test that the command line asks for; nothing if it asks only for tries. */
export function forkTestOf(
  agent: string[],
  { fork, ...options }: RecordOptions,
  { suspect, dryRun, fail, json }: ForkFlags,
): Promise<ForkTest | SuspectTest> | undefined {
  const { hints = [], fixes = [], repeat, check, onNote } = options;
  const isComparison = suspect || (repeat !== undefined && check !== undefined);
  if (!fork || !(isComparison || dryRun)) {
    const [flag] = Object.entries({ suspect, "dry-run": dryRun, fail, json }).find(([, isSet]) => isSet) ??
      [];
    if (!flag) return undefined;
    throw new HindcastError(`--${flag} goes with ${fork ? "--repeat and --check" : "--fork <run>:<step>"}.`);
  }
  if (suspect && [hints, fixes].flat().length > 0) {
    throw new HindcastError("--suspect tests a step, and takes no fix. Leave it out to test the fix.");
  }
  return (suspect ? testSuspect : testForks)(fork.run, fork.step, agent, {
    ...options,
    // A dry run of plain forks has no control to pay for.
    ...!isComparison && { repeat: repeat ?? 1, hints: [], fixes: [] },
    dryRun,
    // Stdout is for the result.
    onOutput: (text) => writeFileSync(2, text),
    onProgress: ({ done, total }) => onNote?.(`Try ${done} of at most ${total} is over.`),
  });
}

export function forkStatus(result: ForkTest | SuspectTest, { dryRun, fail }: ForkFlags): number {
  if (dryRun) return 0;
  const arms = result.kind === "forks" ? [result.control, ...result.fixes] : [result.before, result.after];
  if (arms.some(({ tries, spoiled }) => spoiled > 0 && tries === 0)) return 2;
  const isWon = result.kind === "forks"
    ? result.fixes.some(({ verdict }) => verdict === "improved")
    : result.verdict === "confirmed";
  return fail && !isWon ? 1 : 0;
}
