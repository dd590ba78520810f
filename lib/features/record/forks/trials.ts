// Pairs of forks, tried until the sequential test of replayed steps gives its verdict on whole tasks.

import { withoutUndefined } from "../../../model/json.ts";
import type { FixRunner } from "../../../fix/fix_runner.ts";
import type { Comparison } from "../../replay/types.ts";
import { Contest } from "../../replay/verdict/contest.ts";
import { runTrials } from "../../replay/verdict/trials.ts";
import { wilson } from "../../../stats/wilson.ts";
import type { Cap } from "../../../send/cap.ts";
import type { ForkArm } from "./types.ts";

const MOST_ERRORS = 3;

/** One kind of fork. */
export interface Branch {
  name: string;
  step: number;
  fix?: FixRunner;
}

export interface Tried {
  runs: string[];
  /** Absent if the try was spoiled or interrupted. */
  passed?: boolean;
  spoiled?: string;
}

class Ended extends Error {}

function armOf({ name, step }: Branch, all: Tried[]): ForkArm {
  const tries = all.filter(({ passed }) => passed !== undefined).length;
  const passed = all.filter(({ passed }) => passed).length;
  const errors = all.flatMap(({ spoiled }) => spoiled ?? []);
  return {
    name,
    step,
    tries,
    passed,
    success: wilson(passed, tries),
    spoiled: errors.length,
    errors: [...new Set(errors)].slice(0, MOST_ERRORS),
    trajectories: all.flatMap(({ runs }) => runs),
  };
}

/** Tries each branch at most `repeat` times. `attempt` gives nothing once no more tries may start. */
export async function runForkTrials(
  [control, ...candidates]: Branch[],
  repeat: number,
  attempt: (branch: Branch) => Promise<Tried | undefined>,
  callLimit: Cap,
): Promise<{ control: ForkArm; candidates: { arm: ForkArm; comparison: Comparison; isAlike: boolean }[] }> {
  const tried = new Map([control, ...candidates].map((branch): [Branch, Tried[]] => [branch, []]));
  const contests = new Map(candidates.map((branch) => [branch, new Contest(candidates.length)]));
  const sample = async (branch: Branch) => {
    const result = tried.get(branch)!.length < repeat && await attempt(branch);
    if (!result) throw new Ended();
    tried.get(branch)!.push(result);
    return result.passed;
  };
  // Tries share the agent's world, so they go one at a time.
  let queue = Promise.resolve<boolean | undefined>(undefined);
  try {
    while (candidates.length === 0) await sample(control);
    await runTrials({
      runs: [[control.step]],
      contests,
      applies: () => true,
      sample: (_step, branch = control) => queue = queue.then(() => sample(branch)),
      concurrency: 1,
      random: Math.random,
    });
  } catch (error) {
    if (!(error instanceof Ended)) throw error;
  }
  const callsPerTry = callLimit.calls / ([...tried.values()].flat().length || 1);
  return {
    control: armOf(control, tried.get(control)!),
    candidates: [...contests].map(([branch, contest]) => {
      const { moreCalls: moreTries, ...comparison } = contest.comparison();
      const moreCalls = moreTries && Math.ceil(moreTries * callsPerTry) || undefined;
      return {
        arm: armOf(branch, tried.get(branch)!),
        comparison: withoutUndefined({ ...comparison, moreCalls }),
        isAlike: contest.standing === "alike",
      };
    }),
  };
}
