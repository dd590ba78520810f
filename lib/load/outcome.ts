import { asObject, asString, isObject, type JsonObject, withoutUndefined } from "../model/json.ts";
import type { Outcome } from "../model/trajectory.ts";
import type { ReadOptions } from "./format.ts";
import { asNumeric } from "./values.ts";

/** A named result of grading a run. */
export type Score = readonly [name: string, value: unknown];

/** Inspect's letters, and the words that graders use. */
const VERDICTS = new Map([
  ...["c", "correct", "pass", "passed", "success", "true", "yes"].map((word) => [word, 1] as const),
  ...["i", "n", "incorrect", "fail", "failed", "failure", "false", "no"].map((word) => [word, 0] as const),
  ["p", 0.5],
]);

/** Scores for which 1 is bad. Taking one as the outcome would swap passes and failures. */
const FAULT_NAME = /hallucinat|toxic|harm|error|bias|violat|refus|latency|cost|tokens/i;

/** Benchmarks count a task as done only at the full reward. */
export function outcomeOfReward(value: unknown): Outcome | undefined {
  const reward = rewardOf(value);
  return reward === undefined ? undefined : { success: reward >= 1 - 1e-6, reward };
}

/** An outcome that was written for Hindcast. Its `success` counts over its reward. */
export function givenOutcome({ success, reward, reason, scores }: JsonObject): Outcome | undefined {
  const scored = outcomeOfReward(reward);
  const verdict = typeof success === "boolean" ? { ...scored, success } : scored;
  const numbers = Object.entries(asObject(scores)).filter((score): score is [string, number] =>
    Number.isFinite(score[1])
  );
  return verdict && withoutUndefined({
    ...verdict,
    reason: asString(reason),
    scores: numbers.length > 0 ? Object.fromEntries(numbers) : undefined,
  });
}

/**
 * The outcome by the score that the user named, or by the only one. Scores of one name are averaged.
 * Where no score can be chosen, a warning says which there are.
 */
export function outcomeOfScores(
  scores: readonly Score[],
  { score: wanted }: ReadOptions,
  warn: (message: string) => void,
  passMark = 1,
): Outcome | undefined {
  const usable = scores.flatMap(flattened).filter(([, value]) => rewardOf(value) !== undefined);
  const byName = Map.groupBy(usable, ([name]) => name);
  const [only] = byName.size === 1 ? byName.keys() : [];
  const name = wanted ?? (only !== undefined && !FAULT_NAME.test(only) ? only : "reward");
  const rewards = byName.get(name)?.map(([, value]) => rewardOf(value)!);
  if (rewards) {
    const reward = rewards.reduce((sum, value) => sum + value) / rewards.length;
    const merit = FAULT_NAME.test(name) ? 1 - reward : reward;
    return { success: merit >= passMark - 1e-6, reward };
  }
  const names = [...byName.keys()].join(", ");
  if (wanted !== undefined) warn(`no outcome: the run has no score "${wanted}"${names && `, only ${names}`}`);
  else if (names) warn(`no outcome: choose a score with --score (${names})`);
}

function flattened([name, value]: Score): Score[] {
  return isObject(value)
    ? Object.entries(value).map(([key, part]) => [`${name}.${key}`, part])
    : [[name, value]];
}

function rewardOf(value: unknown): number | undefined {
  if (typeof value === "boolean") return Number(value);
  const verdict = typeof value === "string" ? VERDICTS.get(value.toLowerCase()) : undefined;
  return verdict ?? asNumeric(value);
}
