// Pairs the turns of two runs, so that one can be read beside the other.

import { HindcastError } from "../../model/error.ts";
import { withoutUndefined } from "../../model/json.ts";
import { callKey, focusedSteps, resultsOf } from "../../model/steps.ts";
import { count } from "../../model/text.ts";
import type { Step, Trajectory } from "../../model/trajectory.ts";
import { align, type Keys } from "../diff/runs/align.ts";

/** How two paired turns differ, by the gravest respect in which they do. */
export type TurnChange = "only here" | "only there" | "action" | "arguments" | "result" | "wording";

/** A step of each run that stand side by side. A call's results go with its step. */
export interface PairedTurn {
  /** The step of the first run, unless it has none here. */
  step?: number;
  /** The step of the run beside it. */
  beside?: number;
  /** Absent where they are the same. */
  change?: TurnChange;
}

/** What a turn is, from the coarsest respect to the finest. */
interface Turn {
  step: Step;
  name: string;
  choice: string;
  call: string;
  result: string;
  whole: string;
}

/** Enough to find a close one, where a task has hundreds. */
const MOST_CANDIDATES = 20;

function turnsOf(run: Trajectory): Turn[] {
  const steps = focusedSteps(run);
  const results = resultsOf(steps);
  const answers = new Set(results.values());
  return steps.filter((step) => !answers.has(step)).map((step) => {
    const { role, toolCalls, decision, text } = step;
    const name = `${role} ${decision?.name ?? (role === "span" ? step.name : "")}`;
    const choice = `${name} ${decision?.chosen ?? toolCalls.map(({ name }) => name)}`;
    const call = `${choice} ${toolCalls.map(callKey)}`;
    const result = `${call} ${toolCalls.map((each) => results.get(each)?.text)}`;
    return { step, name, choice, call, result, whole: `${result} ${text}` };
  });
}

function changeOf(own: Turn | undefined, other: Turn | undefined): TurnChange | undefined {
  if (!own || !other) return own ? "only here" : "only there";
  if (own.choice !== other.choice) return "action";
  if (own.call !== other.call) return "arguments";
  if (own.result !== other.result) return "result";
  return own.whole === other.whole ? undefined : "wording";
}

export function pairTurns(run: Trajectory, other: Trajectory): PairedTurn[] {
  const numbers = new Map<string, number>();
  const keysOf = (turns: Turn[]): Keys => {
    const by = (respect: keyof Keys) =>
      Int32Array.from(turns, (turn) => numbers.getOrInsert(turn[respect], numbers.size));
    return { whole: by("whole"), call: by("call"), choice: by("choice"), name: by("name") };
  };
  const [own, theirs] = [turnsOf(run), turnsOf(other)];
  return align(keysOf(own), keysOf(theirs)).map(([here, there]) =>
    withoutUndefined({
      step: own[here]?.step.index,
      beside: theirs[there]?.step.index,
      change: changeOf(own[here], theirs[there]),
    })
  );
}

export function isSameTask(run: Pick<Trajectory, "task" | "taskId">, other: typeof run): boolean {
  return run.taskId !== undefined && other.taskId !== undefined
    ? run.taskId === other.taskId
    : run.task !== undefined && run.task === other.task;
}

/** The passing run of the same task that acts most like this one, so that what differs is likely to matter. */
export function closestPassing(run: Trajectory, candidates: Trajectory[]): Trajectory | undefined {
  const distance = (other: Trajectory) =>
    pairTurns(run, other).filter(({ change }) => change && change !== "wording").length;
  return candidates.filter((other) =>
    other.outcome?.success && other.key !== run.key && isSameTask(run, other)
  )
    .slice(0, MOST_CANDIDATES)
    .map((other) => ({ other, distance: distance(other) }))
    .sort((a, b) => a.distance - b.distance)[0]?.other;
}

/** The one run that is named, or of many the closest that passed. */
export function runBeside(run: Trajectory, named: Trajectory[]): Trajectory {
  const other = named.length === 1 ? named[0] : closestPassing(run, named);
  if (other) return other;
  throw new HindcastError(
    `None of the ${count(named.length, "run")} to set beside ${run.id} passed the same task. Name one run.`,
  );
}
